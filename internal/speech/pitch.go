package speech

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	lowestPitchHz, highestPitchHz = 65, 520
	// candidates is how many pitches a hop may offer. In echoes the last
	// syllable's is often stronger than the present one's.
	candidates = 3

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
	// A chain runs over the first chainHarmonics, and noise alone makes each link chainNoise nepers high.
	chainHarmonics = 8
	chainNoise     = 0.15
)

// candidate is a possible pitch, or zero. Its salience is about 2 for noise, and 4 or more for a clear vowel.
type candidate struct{ hz, salience, chain float32 }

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

// find returns the most salient pitches, the best first. ratio is the power over the floor.
func (p *pitchFinder) find(ratio []float32) (best [candidates]candidate) {
	scale := lagPoints / 2 / p.flatten(ratio)
	p.fft.Inverse(p.lags[:], p.ripple[:])
	for lag := shortLag; lag <= longLag; lag++ {
		before, peak, after := p.lags[lag-1], p.lags[lag], p.lags[lag+1]
		if peak <= 0 || peak <= before || peak < after || max(p.lags[lag/2], p.lags[lag/2+1], p.lags[(lag+1)/3]) > octaveShare*peak {
			continue
		}
		offset := (after - before) / (2 * (2*peak - before - after))
		peak += offset * (after - before) / 4
		c := candidate{hz: lagRate / (float32(lag) + offset), salience: peak * scale * (1 - lagTilt*float32(lag))}
		for i := range best {
			if c.salience > best[i].salience {
				c, best[i] = best[i], c
			}
		}
	}
	for i, c := range best {
		if c.hz > 0 {
			best[i].chain = p.chain(c.hz)
		}
	}
	return best
}

// chain sums how far each two neighbouring harmonics of a pitch both stand out
// of the valleys beside them. A squeak or a knock has a few partials, which
// some comb always fits, but not with neighbouring teeth.
func (p *pitchFinder) chain(hz float32) (sum float32) {
	spacing := hz / float32(binHz)
	at := func(harmonic float32) float32 {
		x := harmonic * spacing
		k := int(x)
		return p.level[k] + (x-float32(k))*(p.level[k+1]-p.level[k])
	}
	var last float32
	below := at(0.5)
	for h := float32(1); h <= chainHarmonics && (h+0.5)*spacing < combHigh; h++ {
		above := at(h + 0.5)
		height := at(h) - (below+above)/2
		sum += max(min(height, last)-chainNoise, 0)
		below, last = above, height
	}
	return sum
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
