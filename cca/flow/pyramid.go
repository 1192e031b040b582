package flow

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

// pyramid is a picture at full size and at each halving of it.
type pyramid [levels]*picture.Map

func half(n int) int { return (n + 1) / 2 }

func newPyramid(w, h int) *pyramid {
	var p pyramid
	for i := range p {
		p[i] = picture.NewMap(w, h)
		w, h = half(w), half(h)
	}
	return &p
}

// halver averages blocks of two by two.
type halver struct {
	rows  []float32
	pairs [][]float32
}

func newHalver(w, h int) *halver {
	n := half(w) * half(h)
	return &halver{rows: make([]float32, 2*n), pairs: [][]float32{make([]float32, n), make([]float32, n)}}
}

// halve sets dst to src at half the size. src's width is even; an odd last row counts twice.
func (h *halver) halve(dst, src *picture.Map) {
	for y := range dst.H {
		vec.Add(h.rows[y*src.W:], src.Row(2*y), src.Row(min(2*y+1, src.H-1)))
	}
	vec.Deinterleave(h.pairs, h.rows[:2*len(dst.V)])
	vec.Add(dst.V, h.pairs[0], h.pairs[1])
	vec.Scale(dst.V, dst.V, 0.25)
}
