// Package quickshift segments a picture by mode seeking (Vedaldi and Soatto
// 2008). Planes of features and the cells of interest go in; a segment for each
// of those cells comes out. Every cell links to the nearest neighbour, in place
// and features together, round which cells lie more densely; each tree of links is a segment.
package quickshift

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// reach is how many cells away, along each axis, a neighbour may be.
	reach = 2
	// kernelSigma is the width of the Parzen window, and longestLink the
	// distance at which a tree is cut. Both are in cells, or features of that scale.
	kernelSigma, longestLink = 1.5, 2.6
	// apart is a squared distance at which cells neither link nor add to each other's density.
	apart = 100
)

// neighbour is one half of a pair of opposite offsets.
type neighbour struct {
	step     int
	rows     float32
	distance []float32 // squared, from each cell to the one step further on
}

// Segmenter segments maps of one size.
type Segmenter struct {
	width            int
	neighbours       []neighbour
	column           []float32
	density, scratch []float32
	parent, segment  []int32
	labels           []int32
}

// NewSegmenter returns the Segmenter of w by h cells.
func NewSegmenter(w, h int) *Segmenter {
	n := w * h
	s := &Segmenter{
		width: w, column: make([]float32, n), density: make([]float32, n), scratch: make([]float32, n),
		parent: make([]int32, n), segment: make([]int32, n), labels: make([]int32, 0, n),
	}
	for dy := range reach + 1 {
		for dx := -reach; dx <= reach; dx++ {
			if step := dy*w + dx; step > 0 && float32(dx*dx+dy*dy) < longestLink*longestLink {
				s.neighbours = append(s.neighbours, neighbour{step, float32(dy), make([]float32, n)})
			}
		}
	}
	return s
}

// Segment returns a label from 0 to count-1 for each of cells, which are indexes
// in rising order. The features are scaled so that a difference of 1 weighs as
// much as being a cell apart. The labels are valid until the next call.
func (s *Segmenter) Segment(features []*picture.Map, cells []int32) (labels []int32, count int) {
	s.labels = s.labels[:0]
	if len(cells) == 0 {
		return s.labels, 0
	}
	first, end := int(cells[0]), int(cells[len(cells)-1])+1
	s.measure(features, cells, first, end)
	for _, cell := range cells {
		if s.parent[cell] = s.nearestDenser(int(cell), first, end); s.parent[cell] == cell {
			s.segment[cell] = int32(count)
			count++
		}
	}
	for _, root := range cells {
		for s.parent[root] != root {
			root = s.parent[root]
		}
		s.labels = append(s.labels, s.segment[root])
	}
	return s.labels, count
}

// measure finds the distances and densities from first to end, a whole plane at
// a time. The column is one more feature: it parts a row's end from the next
// row's start, and puts the cells of no interest far away.
func (s *Segmenter) measure(features []*picture.Map, cells []int32, first, end int) {
	vec.Affine(s.column[first:end], s.column[first:end], 0, -apart)
	for _, cell := range cells {
		s.column[cell] = float32(uint32(cell) % uint32(s.width))
	}
	clear(s.density[first:end])
	for _, n := range s.neighbours {
		if first+n.step >= end {
			continue
		}
		distance, gap := n.distance[first:end-n.step], s.scratch[first:end-n.step]
		vec.Sub(gap, s.column[first:], s.column[first+n.step:])
		vec.Mul(distance, gap, gap)
		for _, feature := range features {
			vec.Sub(gap, feature.V[first:], feature.V[first+n.step:])
			vec.MulAdd(distance, gap, gap)
		}
		vec.Affine(distance, distance, 1, n.rows*n.rows)
		vec.Clamp(distance, distance, 0, apart)
		vec.Scale(gap, distance, -1/(2*kernelSigma*kernelSigma))
		vec.Exp(gap, gap)
		vec.AddScaled(s.density[first:], gap, 1)
		vec.AddScaled(s.density[first+n.step:], gap, 1)
	}
}

// nearestDenser returns the cell's parent, or the cell if it is a mode. Of equally dense cells the later counts as denser.
func (s *Segmenter) nearestDenser(cell, first, end int) int32 {
	parent, shortest, own := cell, float32(longestLink*longestLink), s.density[cell]
	for i := range s.neighbours {
		n := &s.neighbours[i]
		if after := cell + n.step; after < end && n.distance[cell] < shortest && s.density[after] >= own {
			parent, shortest = after, n.distance[cell]
		}
		if before := cell - n.step; before >= first && n.distance[before] < shortest && s.density[before] > own {
			parent, shortest = before, n.distance[before]
		}
	}
	return int32(parent)
}
