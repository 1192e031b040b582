package speech

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	lowestPitchHz, highestPitchHz = 65, 520
	// Pitch is sought only while the bins up to lowBins, 1 kHz, are audible times the floor.
	lowBins, audible = 64, 1.3
	// The salience of the best comb is about 2 for noise, and 4 or more for a clear vowel.
	leastSalience = 2.5

	// Harmonics are sought in these bins, about 80 Hz to 2 kHz.
	combLow, combHigh = 5, 128
	// The envelope is the mean over this many bins to either side.
	envelopeReach = 10

	lagPoints = 512
	lagRate   = lagPoints * spectrum.Rate / spectrum.Window // lags a second
	shortLag  = lagRate / highestPitchHz
	longLag   = lagRate / lowestPitchHz
)

const (
	// The spectrum is taken as log(1 + ratio/compressionKnee), which flattens what lies under the floor.
	compressionKnee = 1.2
	// Ripple counts as the envelope rises from envelopeLow, about that of the floor alone, by envelopeSpan.
	envelopeLow  = 0.5
	envelopeSpan = 0.3
	// A bin's weight is a half at combHalfBin, 1.4 kHz. Above, a glide smears the harmonics within one window.
	combHalfBin = 90
	// rippleNoise is added to the ripple's energy, so that faint ripple is not made salient by the scaling.
	rippleNoise = 6
	// A comb is a subharmonic if that of twice or thrice its pitch has this share of its fit.
	octaveShare = 0.8
	// lagTilt is the share of salience lost a lag: there are more low combs for noise to fit.
	lagTilt = 0.001
)

// pitchFinder measures how well harmonic combs fit the spectrum. It is a
// cepstrum of the level over the floor, so steady tones and the
// colour of the noise do not enter it.
type pitchFinder struct {
	fft    vec.FFT
	weight [combHigh]float32
	level  [combHigh + envelopeReach + 1]float32
	sums   [combHigh + envelopeReach + 2]float32
	ripple [combHigh]complex64
	lags   [lagPoints]float32
}

func newPitchFinder() *pitchFinder {
	p := &pitchFinder{fft: vec.NewFFT(lagPoints)}
	for k := range p.weight {
		x := float32(k) / combHalfBin
		p.weight[k] = 1 / (1 + x*x)
	}
	return p
}

// find returns the most salient pitch in Hz, or 0. ratio is the power over the floor.
func (p *pitchFinder) find(ratio []float32) (hz float32) {
	if mean(ratio[combLow:lowBins]) < audible {
		return 0
	}
	scale, best := lagPoints/2/p.flatten(ratio), float32(leastSalience)
	p.fft.Inverse(p.lags[:], p.ripple[:])
	for lag := shortLag; lag <= longLag; lag++ {
		before, peak, after := p.lags[lag-1], p.lags[lag], p.lags[lag+1]
		if peak <= 0 || peak <= before || peak < after || max(p.lags[lag/2], p.lags[lag/2+1], p.lags[(lag+1)/3]) > octaveShare*peak {
			continue
		}
		offset := (after - before) / (2 * (2*peak - before - after))
		peak += offset * (after - before) / 4
		if salience := peak * scale * (1 - lagTilt*float32(lag)); salience > best {
			hz, best = lagRate/(float32(lag)+offset), salience
		}
	}
	return hz
}

// flatten sets ripple to the log spectrum less its envelope, and returns its norm.
func (p *pitchFinder) flatten(ratio []float32) float32 {
	level := p.level[:]
	vec.Affine(level, ratio, 1/compressionKnee, 1)
	vec.Log(level, level)
	for k, v := range level {
		p.sums[k+1] = p.sums[k] + v
	}
	energy := float32(rippleNoise)
	for k := combLow; k < combHigh; k++ {
		low, high := max(k-envelopeReach, combLow-2), k+envelopeReach+1
		envelope := (p.sums[high] - p.sums[low]) / float32(high-low)
		r := (level[k] - envelope) * p.weight[k] * min(max((envelope-envelopeLow)/envelopeSpan, 0), 1)
		p.ripple[k] = complex(r, 0)
		energy += r * r
	}
	return float32(math.Sqrt(float64(energy)))
}
