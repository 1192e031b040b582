package cluster

import (
	"slices"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

// nobody labels a frame that is in no group.
const nobody = -1

// group is a cluster: some atoms, the sums of their features, and the models that follow from the sums.
type group struct {
	atoms  []atom // in order of time
	frames int

	print      *voiceprint.Print
	neighbours neighbours
	mixture    gmm.Stats
	motion     blob.Moments

	// The models are stale once the group has grown, until features.model has run.
	modelled bool
	voice    gmm.Voice
	blob     blob.Blob
}

func (f *features) newGroup(a atom) *group {
	g := &group{atoms: []atom{a}, frames: a.to - a.from}
	if f.motion != nil && !f.placed {
		g.motion = f.moments(a.from, a.to)
	}
	if f.voices == nil {
		return g
	}
	for from, to := range a.phrases {
		if phrase := f.voices.NewPrint(f.voices.speech(from, to)); g.print == nil {
			g.print = phrase
		} else {
			g.print.Absorb(phrase)
		}
	}
	for _, part := range f.voices.neighbours[a.from:a.to] {
		g.neighbours.add(part)
	}
	g.mixture = make(gmm.Stats, f.mixture.Size())
	f.mixture.Gather(g.mixture, f.timbres.X, f.shares, f.timbres.First[a.from], f.timbres.First[a.to])
	return g
}

func (g *group) absorb(other *group) {
	inOrder := g.atoms[len(g.atoms)-1].from < other.atoms[0].from
	if g.atoms = append(g.atoms, other.atoms...); !inOrder {
		slices.SortFunc(g.atoms, func(a, b atom) int { return a.from - b.from })
	}
	g.frames, g.modelled = g.frames+other.frames, false
	if g.print != nil {
		g.print.Absorb(other.print)
	}
	g.neighbours.add(other.neighbours)
	vec.Add(g.mixture, g.mixture, other.mixture)
	g.motion.Add(other.motion)
}

func (g *group) restlessness() float64 {
	var path place.Path
	for i := range g.atoms {
		path.Visit(&g.atoms[i].start, &g.atoms[i].end)
	}
	return path.Restlessness()
}

// model brings g's models up to date.
func (f *features) model(g *group) {
	if g.modelled {
		return
	}
	if f.voices != nil {
		g.voice = f.mixture.Adapt(g.mixture)
	}
	if g.motion.Cells != nil {
		g.blob = blob.Find(f.motion, g.motion, f.whole)
	}
	g.modelled = true
}

// groupsOf returns a group for each label in use.
func (f *features) groupsOf(labels []int) []*group {
	groups := make([]*group, slices.Max(labels)+1)
	for _, a := range f.runs(labels) {
		if label := labels[a.from]; groups[label] == nil {
			groups[label] = f.newGroup(a)
		} else {
			groups[label].absorb(f.newGroup(a))
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g == nil })
}

// runs returns the longest atoms that have one label each.
func (f *features) runs(labels []int) []atom {
	return cut(f.frames, func(frame int) bool { return labels[frame] != labels[frame-1] })
}

// labels returns the index of each frame's group, or nobody.
func (f *features) labels(groups []*group) []int {
	labels := slices.Repeat([]int{nobody}, len(f.frames))
	for label, g := range groups {
		for _, a := range g.atoms {
			for frame := a.from; frame < a.to; frame++ {
				labels[frame] = label
			}
		}
	}
	return labels
}
