package figure

import (
	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
)

const (
	width, height = change.Width, change.Height
	// tiny keeps decaying values out of the slow subnormal range.
	tiny = 1e-6
)

// silhouette is where people are: the places that have kept changing of late.
type silhouette struct {
	// memory is how many pictures are remembered, and halfFilled the share of
	// them in which a place must change to count as half inside.
	memory, halfFilled float32

	changes []float32
	weight  float32 // of the pictures in changes
	fill    []float32
	sums    []float32 // integral image of fill, with a leading row and column of zeros
}

func newSilhouette(memory, halfFilled float32) *silhouette {
	return &silhouette{
		memory: memory, halfFilled: halfFilled,
		changes: make([]float32, width*height), fill: make([]float32, width*height), sums: make([]float32, (width+1)*(height+1)),
	}
}

func (s *silhouette) forget() {
	clear(s.changes)
	s.weight = 0
}

func (s *silhouette) add(change []float32) {
	keep := 1 - 1/s.memory
	vec.Affine(s.changes, s.changes, keep, tiny)
	vec.Add(s.changes, s.changes, change)
	s.weight = keep*s.weight + 1
}

// outline brings fill and its sums up to date.
func (s *silhouette) outline() {
	vec.Affine(s.fill, s.changes, 1, s.halfFilled*max(s.weight, s.memory/6))
	vec.Div(s.fill, s.changes, s.fill)
	for y := range height {
		row := s.sums[(y+1)*(width+1)+1:][:width]
		vec.RunningSum(row, s.fill[y*width:])
		vec.Add(row, row, s.sums[y*(width+1)+1:])
	}
}

// mean returns the fill of the part of a rectangle, in cells, that is in the picture, or outside if none is.
func (s *silhouette) mean(left, top, right, bottom, outside float32) float32 {
	x0, y0 := max(int(left+0.5), 0), max(int(top+0.5), 0)
	x1, y1 := min(int(right+0.5), width), min(int(bottom+0.5), height)
	if x1 <= x0 || y1 <= y0 {
		return outside
	}
	upper, lower := y0*(width+1), y1*(width+1)
	return (s.sums[lower+x1] - s.sums[lower+x0] - s.sums[upper+x1] + s.sums[upper+x0]) / float32((x1-x0)*(y1-y0))
}
