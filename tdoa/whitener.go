package tdoa

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// tiny keeps silence from dividing zero by zero. It is far below 24-bit dither.
const tiny = 1e-18

// sieve says how much of a bin's power must be new before the bin counts at all.
type sieve struct {
	// memory is the share of a bin's past peak that is still expected as echo one hop later.
	memory float32
	// echo and noise are how many times that, and the noise floor, are taken off the bin.
	echo, noise float32
}

var (
	// Microphones close together hear a fan or an echo as alike as they hear the
	// talker, so it pulls their delays aside: only clean onsets may pass.
	fine = sieve{memory: 0.8, echo: 0.8, noise: 2.5}
	// Far apart, those mostly average out, and the weak bins of a distant talker are worth more than they cost.
	coarse = sieve{memory: 0.7, echo: 0.5, noise: 1}
)

// whitener gives one microphone's spectrum the PHAT weighting, times the share
// of each bin's power that is new. What is new came by the direct path: its
// echoes arrive later. That is the precedence effect.
type whitener struct {
	sieve
	past, weight, magnitude []float32
	gains                   vec.Gains
}

func newWhitener(s sieve) *whitener {
	return &whitener{
		sieve:     s,
		past:      make([]float32, spectrum.Bins),
		weight:    make([]float32, spectrum.Bins),
		magnitude: make([]float32, spectrum.Bins),
		gains:     vec.NewGains(make([]float32, spectrum.Bins)),
	}
}

// whiten sets dst to the weighted unit phasors of a hop, times polarity.
func (w *whitener) whiten(dst, bins []complex64, power, floor []float32, polarity float32) {
	vec.Scale(w.weight, floor, w.noise)
	vec.AddScaled(w.weight, w.past, w.echo)
	vec.Affine(w.magnitude, power, 1, tiny)
	vec.Div(w.weight, w.weight, w.magnitude)
	vec.Affine(w.weight, w.weight, -1, 1)
	vec.Clamp(w.weight, w.weight, 0, 1)

	vec.Scale(w.past, w.past, w.memory)
	vec.Greater(w.past, w.magnitude, w.past)

	vec.Sqrt(w.magnitude, w.magnitude)
	vec.Div(w.weight, w.weight, w.magnitude)
	vec.Scale(w.weight, w.weight, polarity)
	w.gains.Set(w.weight)
	vec.MulReal(dst, bins, w.gains)
}
