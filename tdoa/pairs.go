package tdoa

import (
	"math"
	"slices"

	"talkerd/array"
	"talkerd/internal/dsp/spectrum"
)

const (
	// MetresPerSample is how far sound travels in one sample.
	MetresPerSample = array.SpeedOfSound / spectrum.Rate
	// maxPairs is the count at which no further round of pairs is begun, which bounds the cost of a large array.
	// Up to ten microphones, every two are a pair.
	maxPairs = 48
	// slack is how far, in samples, a pair's function reaches past its spacing,
	// for errors of calibration and for the flanks of a peak.
	slack = 8
	// rigidWeight is the weight of a pair on one mount of a spread array. Between two mounts
	// all pairs repeat one measurement, and an echo at either fools them together.
	rigidWeight = 3
	// longestDelay, in samples, is where two windows overlap too little to correlate.
	longestDelay = spectrum.Window * 7 / 16
)

// Pair is two microphones, by their index in the geometry, and the place of
// their function in a Correlation's values.
type Pair struct {
	A, B int
	// Zero is the index of zero delay, and Reach the number of values on either side of it.
	Zero, Reach int
	// Weight is how much the pair counts in a steered response.
	Weight float64
}

// Span returns the pair's part of values that are laid out like a Correlation's.
func (p Pair) Span(values []float32) []float32 { return values[p.Zero-p.Reach : p.Zero+p.Reach+1] }

// Delay returns the pair's delay, in samples, given the length of the path to each microphone, in metres.
func (p Pair) Delay(lengths []float64) float64 {
	return (lengths[p.A] - lengths[p.B]) / MetresPerSample
}

// Pairs chooses the pairs to correlate: first each microphone with the farthest
// on its own mount, then the others evenly, so that all take an equal part.
func Pairs(g *array.Geometry) []Pair {
	var pairs []Pair
	size, count, ranging := 0, len(g.Microphones), g.Ranging()
	oneMount := true
	for m := range count {
		oneMount = oneMount && g.Rigid(0, m)
	}
	add := func(a, b int) {
		a, b = min(a, b), max(a, b)
		if a == b || slices.ContainsFunc(pairs, func(p Pair) bool { return p.A == a && p.B == b }) {
			return
		}
		reach := Oversample * min(int(math.Ceil(g.Spacing(a, b)/MetresPerSample))+slack, longestDelay)
		pair := Pair{A: a, B: b, Zero: size + reach, Reach: reach, Weight: 1}
		if ranging && !oneMount && g.Rigid(a, b) {
			pair.Weight = rigidWeight
		}
		pairs = append(pairs, pair)
		size += 2*reach + 1
	}
	for a := range count {
		farthest := a
		for b := range count {
			if g.Rigid(a, b) && g.Spacing(a, b) > g.Spacing(a, farthest) {
				farthest = b
			}
		}
		add(a, farthest)
	}
	for stride := count / 2; stride > 0 && len(pairs) < maxPairs; stride-- {
		for a := range count {
			add(a, (a+stride)%count)
		}
	}
	return pairs
}
