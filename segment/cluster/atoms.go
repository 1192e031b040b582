package cluster

import (
	"math"
	"slices"

	"talkerd/segment/bic"
	"talkerd/segment/place"
	"talkerd/segment/spectral"
)

const (
	// changeWindow frames on each side of a point are compared, and changes are changeSpacing frames apart or more.
	changeWindow  = 15
	changeSpacing = 8
	// changeThreshold is low, since a needless cut is mended by merging and a missed one is not.
	changeThreshold = 0.0
	// trackedThreshold is the same while the array follows one source, when a change of speaker is rare.
	trackedThreshold = 3.0
	// batchAtoms are partitioned at a time, which keeps the whole linear in the recording's length.
	batchAtoms = 200
	// There are as many intermediate clusters as in the paper, or one for each atomsPerCluster atoms if that is more.
	fewestClusters  = 16
	atomsPerCluster = 4
	// placeFrames at each end of an atom are searched for its best fix.
	placeFrames = 8
)

// Boundary says what lies between two frames of speech.
type Boundary int

// The boundaries, from the one at which a change of speaker is least likely.
const (
	// Followed frames are adjacent, and the array follows one source through them.
	Followed Boundary = iota
	// Unbroken frames are adjacent, with no place to go by.
	Unbroken
	// Paused frames have silence between them.
	Paused
	// Moved frames come from different sources.
	Moved
)

// Between returns the boundary between a frame and the next with speech.
func Between(a, b *Frame) Boundary {
	placed := a.Place.Known && b.Place.Known
	switch {
	case placed && a.Place.Track != b.Place.Track:
		return Moved
	case b.Tick != a.Tick+1:
		return Paused
	case placed:
		return Followed
	}
	return Unbroken
}

// atom is a run of frames of one speaker: the paper's atomic temporal primitive.
type atom struct {
	from, to   int
	start, end place.Fix
}

// cut returns the runs of frames between pauses, changes of source and the frames at which also is true.
func (f *features) cut(also func(frame int) bool) []atom {
	var atoms []atom
	from := 0
	for to := 1; to <= len(f.frames); to++ {
		if to == len(f.frames) || Between(f.frames[to-1], f.frames[to]) >= Paused || also(to) {
			start, end := sharpest(f.frames[from:min(from+placeFrames, to)]), sharpest(f.frames[max(to-placeFrames, from):to])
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

// atoms cuts the frames at the BIC change points of the joint stream too.
func (f *features) atoms() []atom {
	change := make([]bool, len(f.frames))
	for _, a := range f.cut(func(int) bool { return false }) {
		search := bic.Search{Window: changeWindow, Step: 2, Shortest: changeSpacing, Threshold: changeThreshold}
		var joint []*bic.Stream
		if f.timbre != nil {
			joint = append(joint, &f.timbres, &f.pitches)
		}
		if a.start.Known && a.end.Known {
			search.Step, search.Threshold = changeSpacing, trackedThreshold
		} else if f.motion != nil {
			joint = append(joint, &bic.Stream{Model: changeModel, X: f.moves.X, First: f.moves.First})
		}
		for _, frame := range search.Changes(joint, a.from, a.to) {
			change[frame] = true
		}
	}
	return f.cut(func(frame int) bool { return change[frame] })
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
		var intermediate []*group
		for _, members := range spectral.Partition(f.affinities(singles), max(fewestClusters, len(batch)/atomsPerCluster)) {
			g := singles[members[0]]
			for _, member := range members[1:] {
				g.absorb(singles[member])
			}
			intermediate = append(intermediate, g)
		}
		groups = f.merge(append(groups, f.merge(intermediate)...))
	}
	return groups
}

// affinities returns the graph over single atoms whose edges are their ΔBIC, with their places, as probabilities.
func (f *features) affinities(singles []*group) [][]float32 {
	const (
		// Most pairs of atoms are of two people.
		prior = -2.0
		// self keeps a lone odd atom from being cheaper to keep than to cut off, and faint keeps the graph connected.
		self  = 0.05
		faint = 1e-4
	)
	affinity := make([][]float32, len(singles))
	for i, a := range singles {
		f.weigh(a)
		affinity[i] = make([]float32, len(singles))
		affinity[i][i] = self
		for j, b := range singles[:i] {
			odds, _ := placeOdds(a, b)
			odds += prior + f.gaussianOdds(a, b)
			affinity[i][j] = float32(faint + 1/(1+math.Exp(-odds)))
			affinity[j][i] = affinity[i][j]
		}
	}
	return affinity
}
