package cluster

import (
	"talkerd/internal/dsp/vec"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
	"talkerd/segment/pca"
	"talkerd/segment/voiceprint"
)

const (
	// ubmComponents is the paper's, and ubmRelevance the usual relevance factor of MAP adaptation.
	ubmComponents = 8
	ubmRelevance  = 16
	// A hop counts for ubmWeight of an independent sample, since a speech sound lasts
	// several; and a voice for enoughHops at most, since it drifts over the minutes.
	ubmWeight  = 0.2
	enoughHops = 2000
	// motionComponents of the difference images hold the eigen-blobs, and the first changeComponents join the search for changes.
	motionComponents = 16
	changeComponents = 6
	// motionNoise is added to the variance of each, in squared shares of a cell.
	motionNoise = 0.02
	// The spaces are learnt from this many samples at most, however long the recording, and from no fewer than fewestSamples.
	fitFrames     = 800
	fitHops       = 1500
	fitPictures   = 240
	fewestSamples = 5
)

// The priors of the Gaussian streams.
var (
	timbreModel = &bic.Model{Dims: voiceprint.Coefficients, Weight: 0.1, Enough: enoughHops, Shrink: 30, Centre: 3}
	changeModel = &bic.Model{Dims: changeComponents, Weight: 0.2, Enough: 100, Shrink: 10, Centre: 1}
	// motionModel only sums up; nothing is inferred under it.
	motionModel = &bic.Model{Dims: motionComponents}
)

// features are frames in the terms of the room's own speech and motion.
type features struct {
	frames []*Frame
	// placed says that an array tells where people are, which blobs then need not.
	placed bool

	// voices is nil, like all about them, if too little was heard.
	voices  *voices
	timbres bic.Stream
	mixture gmm.Adapter
	shares  pca.Samples // of each hop, among the UBM's components

	// motion is nil if too little was seen. whole sums up that of all the frames.
	motion *pca.Basis
	moves  bic.Stream
	whole  blob.Moments
	cells  []float32
}

func learn(frames []*Frame) *features {
	f := &features{frames: frames}
	var samples []*voiceprint.Sample
	var pictures []*blob.Motion
	for _, frame := range frames {
		f.placed = f.placed || frame.Place.Known
		if frame.Voice.Hops > 0 {
			samples = append(samples, &frame.Voice)
		}
		if frame.Seen {
			pictures = append(pictures, frame.Motion)
		}
	}
	if len(samples) >= fewestSamples {
		f.voices = newVoices(voiceprint.Learn(thinned(samples, fitFrames)), frames)
		f.learnTimbres()
	}
	if len(pictures) >= fewestSamples {
		f.learnMotion(thinned(pictures, fitPictures))
	}
	return f
}

// learnTimbres projects every hop's MFCCs, and trains the UBM on them.
func (f *features) learnTimbres() {
	f.timbres = f.stream(timbreModel, voiceprint.Coefficients, func(frame *Frame) int { return frame.Voice.Hops })
	var z [voiceprint.Coefficients]float32
	for i, frame := range f.frames {
		for h := range frame.Voice.Hops {
			f.voices.Timbre.Project(z[:], frame.Voice.MFCC[h][:])
			f.timbres.X.Set(f.timbres.First[i]+h, z[:])
		}
	}
	some := make(pca.Samples, len(z))
	for d, column := range f.timbres.X {
		some[d] = thinned(column, fitHops)
	}
	f.mixture = gmm.Adapter{UBM: gmm.Train(some, ubmComponents), Weight: ubmWeight, Enough: enoughHops, Relevance: ubmRelevance}
	hops := len(f.timbres.X[0])
	f.shares = pca.NewSamples(ubmComponents, hops)
	f.mixture.UBM.Shares(f.shares, make([]float32, hops), f.timbres.X)
}

// learnMotion fits principal components to some pictures, and projects them all.
func (f *features) learnMotion(some []*blob.Motion) {
	rows := pca.NewSamples(len(some), blob.Cells)
	for i, m := range some {
		m.Floats(rows[i])
	}
	f.motion, f.cells = pca.Fit(rows, motionComponents, motionNoise), make([]float32, blob.Cells)
	f.moves = f.stream(changeModel, motionComponents, func(frame *Frame) int {
		if frame.Seen {
			return 1
		}
		return 0
	})
	var z [motionComponents]float32
	for i, frame := range f.frames {
		if frame.Seen {
			frame.Motion.Floats(f.cells)
			f.motion.Project(z[:], f.cells)
			f.moves.X.Set(f.moves.First[i], z[:])
		}
	}
	f.whole = f.moments(0, len(f.frames))
}

// stream returns a stream with room for the vectors of each frame.
func (f *features) stream(model *bic.Model, dims int, count func(*Frame) int) bic.Stream {
	first := make([]int, len(f.frames)+1)
	for i, frame := range f.frames {
		first[i+1] = first[i] + count(frame)
	}
	return bic.Stream{Model: model, X: pca.NewSamples(dims, first[len(f.frames)]), First: first}
}

// moments sums up the motion of frames from up to to.
func (f *features) moments(from, to int) blob.Moments {
	m := blob.Moments{Cells: make([]float32, blob.Cells), Components: make([]float32, motionModel.Size())}
	motionModel.Gather(m.Components, f.moves.X, f.moves.First[from], f.moves.First[to])
	for _, frame := range f.frames[from:to] {
		if frame.Seen {
			frame.Motion.Floats(f.cells)
			vec.Add(m.Cells, m.Cells, f.cells)
		}
	}
	return m
}

// thinned returns at most n of all, evenly spread.
func thinned[T any](all []T, n int) []T {
	kept := make([]T, min(n, len(all)))
	for i := range kept {
		kept[i] = all[i*len(all)/len(kept)]
	}
	return kept
}
