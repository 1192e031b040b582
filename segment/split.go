package segment

import (
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/pca"
	"talkerd/segment/spectral"
)

// splitPhrases is the least speech that is tried as two people.
const splitPhrases = 6

// split cuts each group in two by spectral bipartition of its phrases. Merging from
// the bottom up can join two like voices early, and nothing else would part them again.
func (d *diarizer) split(groups []*group) (halves []*group) {
	for _, g := range groups {
		var atoms []atom
		for _, a := range g.atoms {
			for from, to := range a.pieces(phraseFrames) {
				atoms = append(atoms, atom{from: from, to: to, start: a.start, end: a.end})
			}
		}
		phrases := slices.DeleteFunc(d.singles(atoms), func(p *group) bool { return p.voice.Seconds == 0 })
		if len(phrases) < splitPhrases {
			halves = append(halves, g)
			continue
		}
		for _, members := range spectral.Partition(affinities(phrases, g), 2) {
			var own []atom
			for _, member := range members {
				own = append(own, phrases[member].atoms...)
			}
			halves = append(halves, d.newGroup(own))
		}
	}
	return halves
}

// affinities returns the graph of how alike phrases are in what sets them apart from the whole of their group.
func affinities(phrases []*group, whole *group) [][]float32 {
	const sharpness = 4
	for _, p := range phrases {
		sum := p.voice.Sum
		vec.AddScaled(sum, whole.voice.Sum, -vec.Dot(sum, whole.voice.Sum)/vec.Dot(whole.voice.Sum, whole.voice.Sum))
		vec.Scale(sum, sum, float32(1/(p.voice.Norm()+1e-9)))
	}
	affinity := pca.NewSamples(len(phrases), len(phrases))
	for i, a := range phrases {
		for j, b := range phrases[:i] {
			affinity[i][j] = float32(math.Exp(sharpness * float64(vec.Dot(a.voice.Sum, b.voice.Sum))))
			affinity[j][i] = affinity[i][j]
		}
		affinity[i][i] = 1
	}
	return affinity
}
