package cluster

import (
	"talkerd/internal/vec"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
	"talkerd/segment/pca"
)

const (
	// A hop of 20 ms counts for hopWeight of an independent sample: a speech sound lasts several.
	hopWeight = 0.1
	// enoughHops, about a minute of talk, is what a voice's model is worth at most.
	enoughHops = 2000
	// timbreShrink and timbreCentre are the weighted hops that the room's covariance and mean are worth in a speaker's.
	timbreShrink = 30
	timbreCentre = 3
	// ubmComponents is the paper's; more measured no better.
	ubmComponents = 8
	// ubmRelevance is the usual relevance factor of MAP adaptation, and ubmHabit its like for the weights.
	ubmRelevance = 16
	ubmHabit     = 10
	// pitchSpread is how much ln Hz varies in one voice. People differ by about twice that.
	pitchSpread = 0.18
	// motionComponents of the difference images hold the eigen-blobs, and the first changeComponents join the search for changes.
	motionComponents = 16
	changeComponents = 6
	// fitHops and fitPictures are how many samples the spaces are learnt from, however long the recording.
	fitHops     = 1500
	fitPictures = 240
	// fewestSamples of a stream are needed to learn its space.
	fewestSamples = 10
	// The noise added to the variance of each principal component, in squared MFCC units and squared shares of a cell.
	timbreNoise = 0.05
	motionNoise = 0.02
)

// The priors of the Gaussian streams.
var (
	timbreModel = &bic.Model{Dims: Coefficients, Weight: hopWeight, Enough: enoughHops, Shrink: timbreShrink, Centre: timbreCentre}
	pitchModel  = &bic.Model{Dims: 1, Weight: hopWeight, Enough: 100, Shrink: 10, Centre: 0.3}
	changeModel = &bic.Model{Dims: changeComponents, Weight: 0.2, Enough: 100, Shrink: 10, Centre: 1}
	// motionModel only sums up; nothing is inferred under it.
	motionModel = &bic.Model{Dims: motionComponents}
)

// space is what was learnt of a room's speech as a whole. A stream that had too few samples has a nil basis.
type space struct {
	timbre, motion *pca.Basis
	meanLogPitch   float32
	mixture        gmm.Adapter
}

// features are frames in the terms of a space.
type features struct {
	*space
	frames                  []*Frame
	timbres, pitches, moves bic.Stream
	shares                  pca.Samples // of each hop, among the UBM's components
	work, hopScores, cells  []float32
	// whole sums up the motion of all the frames.
	whole blob.Moments
}

// learn fits a space to frames, and returns their features in it.
func learn(frames []*Frame) *features {
	var hops [][]float32
	var pictures []*blob.Motion
	var sum, voiced float64
	for _, frame := range frames {
		for h := range frame.Hops {
			hops = append(hops, frame.MFCC[h][:])
		}
		sum += float64(vec.Sum(frame.LogPitch[:frame.Voiced]))
		voiced += float64(frame.Voiced)
		if frame.Seen {
			pictures = append(pictures, frame.Motion)
		}
	}
	s := &space{meanLogPitch: float32(sum / max(voiced, 1))}
	if len(hops) >= fewestSamples {
		s.learnVoices(thinned(hops, fitHops))
	}
	if len(pictures) >= fewestSamples {
		pictures = thinned(pictures, fitPictures)
		rows := pca.Samples(nil).Resized(len(pictures), blob.Cells)
		for i, m := range pictures {
			m.Floats(rows[i])
		}
		s.motion = pca.Fit(rows, motionComponents, motionNoise)
	}
	f := &features{space: s}
	f.describe(frames)
	f.whole = f.moments(0, len(frames))
	return f
}

func (s *space) learnVoices(hops [][]float32) {
	s.timbre = pca.Fit(hops, Coefficients, timbreNoise)
	x := pca.Samples(nil).Resized(Coefficients, len(hops))
	for i, hop := range hops {
		s.timbre.Project(x, i, hop)
	}
	s.mixture = gmm.Adapter{UBM: gmm.Train(x, ubmComponents), Weight: 2 * hopWeight, Enough: enoughHops, Relevance: ubmRelevance, Habit: ubmHabit}
}

// thinned returns at most n of all, evenly spread.
func thinned[T any](all []T, n int) []T {
	kept := make([]T, min(n, len(all)))
	for i := range kept {
		kept[i] = all[i*len(all)/len(kept)]
	}
	return kept
}

// describe sets f to the features of frames, reusing its storage.
func (f *features) describe(frames []*Frame) {
	f.frames = frames
	f.layOut(&f.timbres, timbreModel, f.timbre != nil, func(frame *Frame) int { return frame.Hops })
	f.layOut(&f.pitches, pitchModel, f.timbre != nil, func(frame *Frame) int { return frame.Voiced })
	f.layOut(&f.moves, motionModel, f.motion != nil, func(frame *Frame) int {
		if frame.Seen {
			return 1
		}
		return 0
	})
	hops := len(f.timbres.X[0])
	f.work, f.hopScores, f.cells = resized(f.work, hops), resized(f.hopScores, hops), resized(f.cells, blob.Cells)
	for i, frame := range frames {
		if f.timbre != nil {
			for h := range frame.Hops {
				f.timbre.Project(f.timbres.X, f.timbres.First[i]+h, frame.MFCC[h][:])
			}
			vec.Affine(f.pitches.X[0][f.pitches.First[i]:], frame.LogPitch[:frame.Voiced], 1/pitchSpread, -f.meanLogPitch/pitchSpread)
		}
		if f.motion != nil && frame.Seen {
			frame.Motion.Floats(f.cells)
			f.motion.Project(f.moves.X, f.moves.First[i], f.cells)
		}
	}
	if f.timbre != nil {
		f.shares = f.shares.Resized(ubmComponents, hops)
		f.mixture.UBM.Shares(f.shares, f.work, f.timbres.X)
	}
}

// layOut makes room in s for the vectors of each frame, or for none if the stream is not learnt.
func (f *features) layOut(s *bic.Stream, model *bic.Model, learnt bool, count func(*Frame) int) {
	s.Model, s.First = model, append(s.First[:0], 0)
	n := 0
	for _, frame := range f.frames {
		if learnt {
			n += count(frame)
		}
		s.First = append(s.First, n)
	}
	s.X = s.X.Resized(model.Dims, n)
}

// moments sums up the motion of frames from up to to.
func (f *features) moments(from, to int) blob.Moments {
	if f.motion == nil {
		return blob.Moments{}
	}
	m := blob.Moments{Cells: make([]float32, blob.Cells), Components: make([]float32, motionModel.Size())}
	f.moves.Gather(m.Components, from, to)
	for _, frame := range f.frames[from:to] {
		if frame.Seen {
			frame.Motion.Floats(f.cells)
			vec.Add(m.Cells, m.Cells, f.cells)
		}
	}
	return m
}

func resized(s []float32, n int) []float32 {
	if cap(s) < n {
		return make([]float32, n)
	}
	return s[:n]
}
