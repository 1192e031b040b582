package cluster

import (
	"slices"

	"talkerd/internal/vec"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
)

// group is a cluster: some atoms, the sums of their features, and the models that follow from the sums.
type group struct {
	atoms  []atom // in order of time
	frames int

	timbre, pitch bic.Stats
	mixture       gmm.Stats
	motion        blob.Moments

	// The models are stale once the group has grown, until weigh and model have run.
	weighed, modelled                              bool
	timbreEvidence, pitchEvidence, mixtureEvidence float64
	voice                                          gmm.Voice
	blob                                           blob.Blob
}

func (f *features) newGroup(a atom) *group {
	g := &group{atoms: []atom{a}, frames: a.to - a.from, motion: f.moments(a.from, a.to)}
	if f.timbre != nil {
		g.timbre, g.pitch, g.mixture = make(bic.Stats, timbreModel.Size()), make(bic.Stats, pitchModel.Size()), make(gmm.Stats, f.mixture.Size())
		f.timbres.Gather(g.timbre, a.from, a.to)
		f.pitches.Gather(g.pitch, a.from, a.to)
		f.mixture.Gather(g.mixture, f.timbres.X, f.shares, f.timbres.First[a.from], f.timbres.First[a.to])
	}
	return g
}

// groupsOf returns a group for each label in use.
func (f *features) groupsOf(labels []int) []*group {
	groups := make([]*group, slices.Max(labels)+1)
	for _, a := range f.cut(func(frame int) bool { return labels[frame] != labels[frame-1] }) {
		if label := labels[a.from]; groups[label] == nil {
			groups[label] = f.newGroup(a)
		} else {
			groups[label].absorb(f.newGroup(a))
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g == nil })
}

func (g *group) absorb(other *group) {
	inOrder := g.atoms[len(g.atoms)-1].from < other.atoms[0].from
	if g.atoms = append(g.atoms, other.atoms...); !inOrder {
		slices.SortFunc(g.atoms, func(a, b atom) int { return a.from - b.from })
	}
	g.frames += other.frames
	vec.Add(g.timbre, g.timbre, other.timbre)
	vec.Add(g.pitch, g.pitch, other.pitch)
	vec.Add(g.mixture, g.mixture, other.mixture)
	vec.Add(g.motion.Cells, g.motion.Cells, other.motion.Cells)
	vec.Add(g.motion.Components, g.motion.Components, other.motion.Components)
	g.weighed, g.modelled = false, false
}

// weigh brings the evidence of g's Gaussians up to date.
func (f *features) weigh(g *group) {
	if !g.weighed && f.timbre != nil {
		g.timbreEvidence, g.pitchEvidence = timbreModel.Evidence(g.timbre), pitchModel.Evidence(g.pitch)
	}
	g.weighed = true
}

// model brings all of g's models up to date. Its blob is left out where the array says where it is.
func (f *features) model(g *group) {
	if g.modelled {
		return
	}
	f.weigh(g)
	if f.timbre != nil {
		g.mixtureEvidence, g.voice = f.mixture.Evidence(g.mixture), f.mixture.Adapt(g.mixture)
	}
	if g.blob = (blob.Blob{}); f.motion != nil && !g.placed() {
		g.blob = blob.Find(f.motion, g.motion, f.whole)
	}
	g.modelled = true
}

func (g *group) placed() bool {
	return slices.ContainsFunc(g.atoms, func(a atom) bool { return a.end.Known })
}

// trust is the confidence, from 0 to 1, in a blob found from so many frames: the
// fragmentation weight β of equation 8, marked down for little speech.
func trust(b blob.Blob, frames int) float64 {
	const halfTrusted = 20 // frames
	return min(b.Main.Mass, 1) * float64(frames) / float64(frames+halfTrusted)
}

func sortByFirstWord(groups []*group) {
	slices.SortFunc(groups, func(a, b *group) int { return a.atoms[0].from - b.atoms[0].from })
}
