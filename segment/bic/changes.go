package bic

import "talkerd/segment/pca"

// Stream is a run of feature vectors that fall into frames, any number to a frame.
type Stream struct {
	Model *Model
	X     pca.Samples
	// First holds the index of each frame's first vector, and then the number of vectors.
	First []int
}

// Gather sets dst to the Stats of frames from up to to.
func (s *Stream) Gather(dst Stats, from, to int) {
	s.Model.Gather(dst, s.X, s.First[from], s.First[to])
}

// Search says how to look for changes. Lengths are in frames.
type Search struct {
	// Window is how much is compared on each side of a candidate, and Step the distance between candidates.
	Window, Step int
	// Shortest is the least distance of a change from another, or from either end.
	Shortest int
	// Threshold is the ΔBIC that a change must exceed.
	Threshold float64
}

// Changes returns the frames between from and to at which a new source starts:
// the peaks of ΔBIC on the joint stream. Its parts have different rates, so its
// covariance is taken as block diagonal, and their ΔBICs add.
func (s Search) Changes(joint []*Stream, from, to int) []int {
	first := from + s.Shortest
	if first+s.Shortest > to {
		return nil
	}
	delta := make([]float64, (to-s.Shortest-first)/s.Step+1)
	for _, stream := range joint {
		m := stream.Model
		before, after := make(Stats, m.Size()), make(Stats, m.Size())
		for i := range delta {
			at := first + i*s.Step
			stream.Gather(before, max(at-s.Window, from), at)
			stream.Gather(after, at, min(at+s.Window, to))
			delta[i] += m.Evidence(before) + m.Evidence(after) - m.Pooled(before, after)
		}
	}
	var changes []int
	for i, d := range delta {
		peak := d > s.Threshold
		for j := 1; j*s.Step < s.Shortest && peak; j++ {
			peak = (i < j || d > delta[i-j]) && (i+j >= len(delta) || d >= delta[i+j])
		}
		if peak {
			changes = append(changes, first+i*s.Step)
		}
	}
	return changes
}
