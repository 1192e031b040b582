package segment

import (
	"slices"
	"sort"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/speech/embedding"
	"talkerd/segment/place"
)

// nobody labels a frame that is in no group.
const nobody = -1

// group is a cluster: some atoms, and the sums of their features.
type group struct {
	atoms  []atom // in order of time
	frames int
	voice  embedding.Voice
	// path is that through the atoms' places.
	path place.Path
	// look is nil until the picture has been asked about the group.
	look *look
	// sums are those of the MFCCs, for the paper's method.
	sums []float32
}

// singles returns a group for each atom.
func (d *diarizer) singles(atoms []atom) []*group {
	groups := make([]*group, len(atoms))
	for i := range atoms {
		groups[i] = d.newGroup(atoms[i : i+1 : i+1])
	}
	return groups
}

func (d *diarizer) newGroup(atoms []atom) *group {
	g := &group{atoms: atoms, path: pathOf(atoms)}
	for _, a := range atoms {
		g.frames += a.to - a.from
		d.addVoices(&g.voice, a.from+a.lead, a.to-a.trail, 1)
	}
	return g
}

// addVoices adds the embeddings of frames from up to to, times a weight.
func (d *diarizer) addVoices(dst *embedding.Voice, from, to int, weight float32) {
	for frame := from; frame < to; frame++ {
		dst.Add(d.frames[frame].Voice, weight)
	}
}

func pathOf(atoms []atom) (path place.Path) {
	for i := range atoms {
		path.Visit(&atoms[i].start, &atoms[i].end)
	}
	return path
}

func (g *group) absorb(other *group) {
	g.atoms = append(g.atoms, other.atoms...)
	slices.SortFunc(g.atoms, func(a, b atom) int { return a.from - b.from })
	g.frames, g.path = g.frames+other.frames, pathOf(g.atoms)
	g.voice.Add(other.voice, 1)
	vec.Add(g.sums, g.sums, other.sums)
	g.look = g.look.with(other.look)
}

// overlapping returns g's atoms that have any of the frames from up to to.
func (g *group) overlapping(from, to int) []atom {
	first := sort.Search(len(g.atoms), func(i int) bool { return g.atoms[i].to > from })
	return g.atoms[first:sort.Search(len(g.atoms), func(i int) bool { return g.atoms[i].from >= to })]
}

// groupsOf returns a group for each label in use.
func (d *diarizer) groupsOf(labels []int) (groups []*group) {
	members := make([][]atom, slices.Max(labels)+1)
	for _, a := range d.runs(labels) {
		members[labels[a.from]] = append(members[labels[a.from]], a)
	}
	for _, atoms := range members {
		if atoms != nil {
			groups = append(groups, d.newGroup(atoms))
		}
	}
	return groups
}

// labels returns the index of each frame's group, or nobody.
func (d *diarizer) labels(groups []*group) []int {
	labels := slices.Repeat([]int{nobody}, len(d.frames))
	for label, g := range groups {
		for _, a := range g.atoms {
			for frame := a.from; frame < a.to; frame++ {
				labels[frame] = label
			}
		}
	}
	return labels
}
