package tdoa

import (
	"talkerd/internal/spectrum"
	"talkerd/internal/vec"
)

const (
	// echoMemory is the share of a bin's past power that is still expected as
	// echo one hop later: a little slower than the decay of a live room.
	echoMemory = 0.7
	// echoMargin and noiseMargin are how many times a bin must exceed the echo
	// and the noise floor before it counts at all.
	echoMargin  = 1.5
	noiseMargin = 2.5
	// tiny keeps silence from dividing zero by zero. It is far below 24-bit dither.
	tiny = 1e-18
)

// whitener gives one microphone's spectrum the PHAT weighting, times the share
// of each bin's power that is new. What is new came by the direct path: its
// echoes arrive later. That is the precedence effect.
type whitener struct {
	echo, weight, magnitude []float32
}

func newWhitener() *whitener {
	return &whitener{
		echo:      make([]float32, spectrum.Bins),
		weight:    make([]float32, spectrum.Bins),
		magnitude: make([]float32, spectrum.Bins),
	}
}

// whiten sets dst to the weighted unit phasors of a hop, times polarity.
func (w *whitener) whiten(dst, bins []complex64, power, floor []float32, polarity float32) {
	vec.Scale(w.weight, floor, noiseMargin)
	vec.AddScaled(w.weight, w.echo, echoMargin)
	vec.Affine(w.magnitude, power, 1, tiny)
	vec.Div(w.weight, w.weight, w.magnitude)
	vec.Affine(w.weight, w.weight, -1, 1)
	vec.Clamp(w.weight, w.weight, 0, 1)

	vec.Scale(w.echo, w.echo, echoMemory)
	vec.AddScaled(w.echo, w.magnitude, 1-echoMemory)

	vec.Sqrt(w.magnitude, w.magnitude)
	vec.Div(w.weight, w.weight, w.magnitude)
	vec.Scale(w.weight, w.weight, polarity)
	vec.MulReal(dst, bins, w.weight)
}
