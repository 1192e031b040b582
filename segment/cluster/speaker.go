package cluster

import (
	"math"
	"slices"

	"talkerd/internal/vec"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
	"talkerd/segment/place"
)

const (
	// What a hop's log likelihood under each model of a voice counts for, in a frame's score.
	timbreGain  = 0.06
	mixtureGain = 0.06
	pitchGain   = 0.04
	// hopLimit bounds what one hop can say under one model, so that a click or an octave error decides nothing.
	hopLimit = 6.0
	// gestureGain is what a frame's motion counts for: a gesture lasts many frames.
	gestureGain = 0.15
	// stillness is the activity of a blob below which less is no quieter.
	stillness = 0.03
	// MostSeats is how many of a speaker's places are remembered.
	MostSeats = 3
)

// Speaker is the model of one person.
type Speaker struct {
	// Voiced says that there is a model of their voice.
	Voiced bool
	// Blob is where they are in the picture, and Trust, from 0 to 1, the confidence in it.
	Blob  blob.Blob
	Trust float64
	// Seats are the last distinct places from which they spoke, the latest first.
	Seats []place.Fix

	timbre, pitch bic.Gaussian
	mixture       gmm.Voice
	// A frame's log odds of their speaking, by the motion in Blob, are gestureSlope × (its level − gestureMiddle).
	gestureSlope, gestureMiddle float32
}

// speaker returns the model of g. With an array, its blob is that of all its frames, or of those at its latest place.
func (f *features) speaker(g *group, latest bool) *Speaker {
	s := f.voiceAndGestures(g)
	var there *group
	last := g.atoms[len(g.atoms)-1].end
	for _, a := range slices.Backward(g.atoms) {
		known := slices.ContainsFunc(s.Seats, func(seat place.Fix) bool { return place.Near(seat, a.end) })
		if a.end.Known && !known && len(s.Seats) < MostSeats {
			s.Seats = append(s.Seats, a.end)
		}
		if f.motion == nil || !latest || !place.Near(last, a.start) {
			continue
		}
		part := &group{atoms: []atom{a}, frames: a.to - a.from, motion: f.moments(a.from, a.to)}
		if there != nil {
			part.absorb(there)
		}
		there = part
	}
	if !latest {
		there = g
	}
	if f.motion != nil && g.placed() && there != nil {
		s.Blob = blob.Find(f.motion, there.motion, f.whole)
		s.Trust = trust(s.Blob, there.frames)
	}
	return s
}

// voiceAndGestures returns as much of g's model as scores frames.
func (f *features) voiceAndGestures(g *group) *Speaker {
	f.model(g)
	s := &Speaker{Voiced: f.timbre != nil, Blob: g.blob, Trust: trust(g.blob, g.frames), mixture: g.voice}
	if f.timbre != nil {
		s.timbre, s.pitch = timbreModel.Fit(g.timbre), pitchModel.Fit(g.pitch)
	}
	if g.blob.Map == nil {
		return s
	}
	// How much more the blob moves when they speak is measured, so motion counts only as far as it tells.
	all, own := f.levels(g.blob, 0, len(f.frames)), moments{}
	for _, a := range g.atoms {
		part := f.levels(g.blob, a.from, a.to)
		own = moments{own.n + part.n, own.sum + part.sum, own.squares + part.squares}
	}
	const fewest, leastVariance = 10, 0.1
	if others := all.n - own.n; own.n >= fewest && others >= fewest {
		speaking, listening := own.sum/own.n, (all.sum-own.sum)/others
		variance := (all.squares-own.n*speaking*speaking-others*listening*listening)/all.n + leastVariance
		s.gestureSlope = float32(gestureGain * s.Trust * max(speaking-listening, 0) / variance)
		s.gestureMiddle = float32(speaking+listening) / 2
	}
	return s
}

type moments struct{ n, sum, squares float64 }

func (f *features) levels(b blob.Blob, from, to int) (m moments) {
	for _, frame := range f.frames[from:to] {
		if frame.Seen {
			v := float64(level(b, frame))
			m = moments{m.n + 1, m.sum + v, m.squares + v*v}
		}
	}
	return m
}

func level(b blob.Blob, frame *Frame) float32 {
	return float32(math.Log(float64(b.Activity(frame.Motion) + stillness)))
}

// score sets dst to each frame's log odds, by voice and motion, of being s's rather than anyone's.
func (f *features) score(dst []float32, s *Speaker) {
	clear(dst)
	if f.timbre != nil {
		s.timbre.Score(f.hopScores, f.work, f.timbres.X)
		f.addHops(dst, f.timbres.First, timbreGain)
		s.mixture.Score(f.hopScores, f.work, f.timbres.X, f.shares)
		f.addHops(dst, f.timbres.First, mixtureGain)
		voiced := len(f.pitches.X[0])
		s.pitch.Score(f.hopScores[:voiced], f.work[:voiced], f.pitches.X)
		f.addHops(dst, f.pitches.First, pitchGain)
	}
	if s.gestureSlope > 0 {
		for i, frame := range f.frames {
			if frame.Seen {
				dst[i] += s.gestureSlope * (level(s.Blob, frame) - s.gestureMiddle)
			}
		}
	}
}

func (f *features) addHops(dst []float32, first []int, gain float32) {
	vec.Clamp(f.hopScores, f.hopScores, -hopLimit, hopLimit)
	for i := range dst {
		for _, score := range f.hopScores[first[i]:first[i+1]] {
			dst[i] += gain * score
		}
	}
}

// Scorer holds one frame at a time against the speakers of a Result. Once warm, it does not allocate.
type Scorer struct {
	features features
	frame    [1]*Frame
	score    [1]float32
}

// NewScorer returns the Scorer of a room that has no speakers yet.
func NewScorer() *Scorer { return newScorer(&space{}) }

func newScorer(s *space) *Scorer {
	listening := *s
	listening.motion = nil // a frame's score needs its cells alone
	return &Scorer{features: features{space: &listening}}
}

// Hear takes the frame that Score is about.
func (s *Scorer) Hear(frame *Frame) {
	s.frame[0] = frame
	s.features.describe(s.frame[:])
}

// Score returns the frame's log odds, by voice and motion, of being speaker's rather than anyone's.
func (s *Scorer) Score(speaker *Speaker) float64 {
	s.features.score(s.score[:], speaker)
	return float64(s.score[0])
}
