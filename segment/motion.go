package segment

import (
	"talkerd/internal/dsp/vec"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/pca"
)

const (
	// motionComponents of the difference images hold the eigen-blobs.
	motionComponents = 16
	// motionNoise is added to the variance of each, in squared shares of a cell.
	motionNoise = 0.02
	// A space is learnt from fitPictures at most, however long the recording, and from no fewer than fewestSamples.
	fitPictures, fewestSamples = 240, 5
)

// motionSums lays out the sums of the components. Nothing is inferred under it.
var motionSums = &bic.Model{Dims: motionComponents}

// motion is the difference images of some frames, reduced by PCA.
type motion struct {
	frames []*Frame
	basis  *pca.Basis
	stream bic.Stream
	// whole sums up all the frames.
	whole blob.Moments
	cells []float32
}

// learnMotion returns nil if too little was seen.
func learnMotion(frames []*Frame) *motion {
	var pictures []*blob.Motion
	first := make([]int, len(frames)+1)
	for i, frame := range frames {
		if frame.Motion != nil {
			pictures = append(pictures, frame.Motion)
		}
		first[i+1] = len(pictures)
	}
	if len(pictures) < fewestSamples {
		return nil
	}
	some := thinned(pictures, fitPictures)
	rows := pca.NewSamples(len(some), blob.Cells)
	for i, picture := range some {
		picture.Floats(rows[i])
	}
	m := &motion{
		frames: frames, basis: pca.Fit(rows, motionComponents, motionNoise), cells: make([]float32, blob.Cells),
		stream: bic.Stream{X: pca.NewSamples(motionComponents, len(pictures)), First: first},
	}
	var z [motionComponents]float32
	for i, picture := range pictures {
		picture.Floats(m.cells)
		m.basis.Project(z[:], m.cells)
		m.stream.X.Set(i, z[:])
	}
	m.whole = m.moments(0, len(frames))
	return m
}

// moments sums up the motion of frames from up to to.
func (m *motion) moments(from, to int) blob.Moments {
	sums := blob.Moments{Cells: make([]float32, blob.Cells), Components: make([]float32, motionSums.Size())}
	motionSums.Gather(sums.Components, m.stream.X, m.stream.First[from], m.stream.First[to])
	for _, frame := range m.frames[from:to] {
		if frame.Motion != nil {
			frame.Motion.Floats(m.cells)
			vec.Add(sums.Cells, sums.Cells, m.cells)
		}
	}
	return sums
}

// thinned returns at most n of all, evenly spread.
func thinned[T any](all []T, n int) []T {
	kept := make([]T, min(n, len(all)))
	for i := range kept {
		kept[i] = all[i*len(all)/len(kept)]
	}
	return kept
}
