package speech

import (
	"talkerd/internal/spectrum"
	"talkerd/internal/vec"
)

const (
	lowestPitchHz, highestPitchHz = 65, 500

	// Harmonics are sought in these bins, about 90 to 1500 Hz. Above, a gliding
	// pitch smears them within one window.
	combLow, combHigh = 6, 100
	envelopeReach     = 10

	lagPoints = 512
	lagRate   = lagPoints * spectrum.Rate / spectrum.Window // lags a second
	shortLag  = lagRate / highestPitchHz
	longLag   = lagRate / lowestPitchHz
)

// pitchFinder measures how well a harmonic comb fits the whitened spectrum.
type pitchFinder struct {
	fft    vec.FFT
	level  [combHigh + envelopeReach + 1]float32
	sums   [combHigh + envelopeReach + 2]float32
	ripple [combHigh]complex64
	lags   [lagPoints]float32
}

func newPitchFinder() *pitchFinder { return &pitchFinder{fft: vec.NewFFT(lagPoints)} }

func (p *pitchFinder) find(power, floor []float32) (hz, strength float32) {
	level := p.level[:]
	vec.Div(level, power, floor)
	vec.Affine(level, level, 1, 1)
	vec.Log(level, level)
	for k, v := range level {
		p.sums[k+1] = p.sums[k] + v
	}
	for k := combLow; k < combHigh; k++ {
		low, high := max(k-envelopeReach, 2), k+envelopeReach+1
		p.ripple[k] = complex(level[k]-(p.sums[high]-p.sums[low])/float32(high-low), 0)
	}
	p.fft.Inverse(p.lags[:], p.ripple[:])
	lag := shortLag + vec.ArgMax(p.lags[shortLag:longLag+1])
	before, peak, after := p.lags[lag-1], p.lags[lag], p.lags[lag+1]
	if peak <= before || peak <= after {
		return 0, 0
	}
	offset := (after - before) / (2 * (2*peak - before - after))
	return lagRate / (float32(lag) + offset), peak * lagPoints / (combHigh - combLow)
}
