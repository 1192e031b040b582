package cluster

import (
	"math"
	"slices"

	"talkerd/segment/bic"
	"talkerd/segment/place"
	"talkerd/segment/spectral"
	"talkerd/segment/voiceprint"
)

const (
	// changeWindow frames on each side of a point are compared, every changeStep frames, and changes are changeSpacing frames apart or more.
	changeWindow  = 15
	changeStep    = 2
	changeSpacing = 8
	// changeThreshold is low, since a needless cut is mended by merging and a missed one is not.
	changeThreshold = 0.0
	// trackedThreshold is the same while the array follows one source, when a change of speaker is rare.
	trackedThreshold = 3.0
	// batchAtoms are partitioned at a time, which keeps the whole linear in the recording's length.
	batchAtoms = 200
	// There are as many intermediate clusters as in the paper, or one for each atomsPerCluster atoms if that is more.
	fewestClusters  = 16
	atomsPerCluster = 6
	// mostGroups bounds the clusters, and so the speakers of one recording.
	mostGroups = 64
	// placeFrames at each end of an atom are searched for its best fix.
	placeFrames = 8
	// The log odds that two atoms are one person are edgePrior, since most are not, and these times their −ΔBIC and their likeness.
	edgePrior    = -5.0
	edgeBIC      = 0.5
	edgeLikeness = 25.0
	// edgeGate is the log odds under which an edge is too weak to be worth its ΔBIC, the dearest part.
	edgeGate = -2.0
)

// atom is a run of frames of one speaker: the paper's atomic temporal primitive.
type atom struct {
	from, to   int
	start, end place.Fix
}

// phrases divides an atom evenly into pieces of about voiceprint.PhraseFrames.
func (a atom) phrases(yield func(from, to int) bool) {
	length := a.to - a.from
	count := max((length+voiceprint.PhraseFrames/4)/voiceprint.PhraseFrames, 1)
	for i := range count {
		if !yield(a.from+i*length/count, a.from+(i+1)*length/count) {
			return
		}
	}
}

// cut returns the runs of frames between pauses, changes of source and the frames at which also, unless nil, is true.
func cut(frames []*Frame, also func(frame int) bool) []atom {
	var atoms []atom
	from := 0
	for to := 1; to <= len(frames); to++ {
		if to == len(frames) || Between(frames[to-1], frames[to]) >= Paused || also != nil && also(to) {
			start, end := sharpest(frames[from:min(from+placeFrames, to)]), sharpest(frames[max(to-placeFrames, from):to])
			start.Frames, end.Frames = to-from, to-from
			start.T, end.T = frames[from].Start(), frames[to-1].Start()
			atoms, from = append(atoms, atom{from, to, start, end}), to
		}
	}
	return atoms
}

func sharpest(frames []*Frame) place.Fix {
	var best place.Fix
	for _, frame := range frames {
		if !place.Sharper(best, frame.Place) {
			best = frame.Place
		}
	}
	return best
}

// atoms cuts the frames at breaths and at the BIC change points of the joint stream too.
// BIC misses changes between like voices, so an atom that the array does not vouch for is one phrase at most.
func (f *features) atoms() []atom {
	change := make([]bool, len(f.frames))
	changes := func(frame int) bool { return change[frame] || Between(f.frames[frame-1], f.frames[frame]) == Breath }
	for _, a := range cut(f.frames, changes) {
		search := bic.Search{Window: changeWindow, Step: changeStep, Shortest: changeSpacing, Threshold: changeThreshold}
		var joint []*bic.Stream
		if f.voices != nil {
			joint = append(joint, &f.timbres)
		}
		if a.end.Known {
			search.Step, search.Threshold = changeSpacing, trackedThreshold
		} else if f.motion != nil {
			joint = append(joint, &f.moves)
		}
		for _, frame := range search.Changes(joint, a.from, a.to) {
			change[frame] = true
		}
	}
	for _, a := range cut(f.frames, changes) {
		for from := range a.phrases {
			change[from] = change[from] || !a.end.Known && f.voices != nil
		}
	}
	return cut(f.frames, changes)
}

// firstGroups partitions the atoms into intermediate clusters and merges those, a batch at a time.
func (f *features) firstGroups(atoms []atom) []*group {
	var groups []*group
	batches := (len(atoms) + batchAtoms - 1) / batchAtoms
	for batch := range slices.Chunk(atoms, (len(atoms)+batches-1)/batches) {
		singles := make([]*group, len(batch))
		for i, a := range batch {
			singles[i] = f.newGroup(a)
		}
		for _, members := range spectral.Partition(f.affinities(singles), max(fewestClusters, len(batch)/atomsPerCluster)) {
			g := singles[members[0]]
			for _, member := range members[1:] {
				g.absorb(singles[member])
			}
			groups = append(groups, g)
		}
		groups = f.fewer(f.merge(groups, always(firstCaution)))
	}
	return groups
}

// fewer returns mostGroups at most. Resegmentation deals out the frames of those that it drops.
func (f *features) fewer(groups []*group) []*group {
	if len(groups) > mostGroups {
		groups = f.merge(groups, always(0))
		slices.SortStableFunc(groups, func(a, b *group) int { return b.frames - a.frames })
	}
	return groups[:min(len(groups), mostGroups)]
}

// affinities returns the graph over single atoms whose edges are the probabilities that they are one person.
func (f *features) affinities(singles []*group) [][]float32 {
	// self keeps a lone odd atom from being cheaper to keep than to cut off, and faint keeps the graph connected.
	const self, faint = 0.05, 1e-4
	affinity := make([][]float32, len(singles))
	timbres, alone := make([]bic.Stats, len(singles)), make([]float64, len(singles))
	for i, a := range singles {
		if f.voices != nil {
			timbres[i] = make(bic.Stats, timbreModel.Size())
			f.timbres.Gather(timbres[i], a.atoms[0].from, a.atoms[0].to)
			alone[i] = timbreModel.Evidence(timbres[i])
		}
		affinity[i] = make([]float32, len(singles))
		affinity[i][i] = self
		for j, b := range singles[:i] {
			odds := edgePrior + place.Link(b.atoms[0].end, a.atoms[0].start, place.Settled)
			if f.voices != nil {
				odds += edgeLikeness * a.print.Likeness(b.print) * min(2*phrases(a, b), 1)
				if odds > edgeGate {
					odds += edgeBIC * (timbreModel.Pooled(timbres[i], timbres[j]) - alone[i] - alone[j])
				}
			}
			affinity[i][j] = float32(faint + 1/(1+math.Exp(-odds)))
			affinity[j][i] = affinity[i][j]
		}
	}
	return affinity
}
