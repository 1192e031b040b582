package speech

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// Coefficients is the number of MFCCs a hop, c0 included.
const Coefficients = 20

const (
	melFilters = 40
	// The filters reach from under the lowest voices' first harmonic to where
	// resamplers and codecs begin to cut: both ends help to tell voices apart.
	melLowHz, melHighHz = 60, 7600
	// kneeHz is where the scale turns from linear to logarithmic. It lies under the
	// usual 700 Hz, since more filters under 1 kHz tell voices apart better.
	kneeHz = 300.0
)

// cepstrum computes mel-frequency cepstral coefficients (Davis and Mermelstein
// 1980): triangular filters of unit area, the natural logarithm, and an
// orthonormal DCT-II. A change of gain moves c0 alone.
type cepstrum struct {
	filters [melFilters]melFilter
	cosines [Coefficients][melFilters]float32
	energy  [melFilters]float32
}

type melFilter struct {
	firstBin int
	weights  []float32
}

func newCepstrum() *cepstrum {
	c := new(cepstrum)
	for m := range c.filters {
		c.filters[m] = newMelFilter(melEdgeHz(m), melEdgeHz(m+1), melEdgeHz(m+2))
		c.cosines[0][m] = float32(math.Sqrt(1.0 / melFilters))
		for n := 1; n < Coefficients; n++ {
			c.cosines[n][m] = float32(math.Sqrt(2.0/melFilters) * math.Cos(math.Pi*float64(n)*(float64(m)+0.5)/melFilters))
		}
	}
	return c
}

// melEdgeHz is the i-th of the melFilters+2 corners, evenly spaced in mel.
func melEdgeHz(i int) float64 {
	ratio := (kneeHz + melHighHz) / (kneeHz + melLowHz)
	return (kneeHz+melLowHz)*math.Pow(ratio, float64(i)/(melFilters+1)) - kneeHz
}

func newMelFilter(lowHz, centreHz, highHz float64) melFilter {
	f := melFilter{firstBin: int(lowHz/binHz) + 1}
	for k := f.firstBin; k < spectrum.Bins && float64(k)*binHz < highHz; k++ {
		hz := float64(k) * binHz
		f.weights = append(f.weights, float32(min((hz-lowHz)/(centreHz-lowHz), (highHz-hz)/(highHz-centreHz))))
	}
	vec.Scale(f.weights, f.weights, 1/vec.Sum(f.weights))
	return f
}

func (c *cepstrum) compute(dst *[Coefficients]float32, power []float32) {
	for m, f := range c.filters {
		c.energy[m] = vec.Dot(f.weights, power[f.firstBin:]) + leastPower
	}
	vec.Log(c.energy[:], c.energy[:])
	for n := range dst {
		dst[n] = vec.Dot(c.cosines[n][:], c.energy[:])
	}
}
