package speech

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// MelBands is the number of bands a hop.
	MelBands = 64
	// Coefficients is the number of MFCCs a hop, c0 included.
	Coefficients = 20
)

// The networks were trained on these bands, which tools/train/features.py defines too.
const (
	// The filters reach from under the lowest voices' first harmonic to where resamplers and codecs begin to cut.
	melLowHz, melHighHz = 60, 7600
	// kneeHz is where the scale turns from linear to logarithmic. Under 1 kHz the bands then resolve a voice's harmonics.
	kneeHz = 500.0
	// No band lies further than melRange under the mean of all.
	melRange = 1e-6
)

// Bands is the natural logarithm of the mean power in each mel band.
type Bands [MelBands]float32

type melFilter struct {
	firstBin int
	weights  []float32
}

// melFilters are triangles of unit area, whose corners are evenly spaced in mel.
var melFilters = func() (filters [MelBands]melFilter) {
	corner := func(i int) float64 {
		return (kneeHz+melLowHz)*math.Pow((kneeHz+melHighHz)/(kneeHz+melLowHz), float64(i)/(MelBands+1)) - kneeHz
	}
	for m := range filters {
		low, centre, high := corner(m), corner(m+1), corner(m+2)
		f := melFilter{firstBin: int(low/binHz) + 1}
		for k := f.firstBin; k < spectrum.Bins && float64(k)*binHz < high; k++ {
			hz := float64(k) * binHz
			f.weights = append(f.weights, float32(min((hz-low)/(centre-low), (high-hz)/(high-centre))))
		}
		vec.Scale(f.weights, f.weights, 1/vec.Sum(f.weights))
		filters[m] = f
	}
	return filters
}()

// cosines are the rows of an orthonormal DCT-II.
var cosines = func() (rows [][]float32) {
	for n := range Coefficients {
		row, scale := make([]float32, MelBands), math.Sqrt(float64(min(n, 1)+1)/MelBands)
		for m := range row {
			row[m] = float32(scale * math.Cos(math.Pi*float64(n)*(float64(m)+0.5)/MelBands))
		}
		rows = append(rows, row)
	}
	return rows
}()

// set computes the bands of a power spectrum.
func (b *Bands) set(power []float32) {
	for m, f := range melFilters {
		b[m] = vec.Dot(f.weights, power[f.firstBin:])
	}
	vec.Affine(b[:], b[:], 1, melRange*mean(b[:])+leastPower)
	vec.Log(b[:], b[:])
}

// Shape sets dst to the bands less their mean, which no gain changes.
func (b *Bands) Shape(dst []float32) { vec.Affine(dst, b[:], 1, -mean(b[:])) }

// cepstrum sets dst to the mel-frequency cepstral coefficients (Davis and Mermelstein 1980). A change of gain moves c0 alone.
func (b *Bands) cepstrum(dst *[Coefficients]float32) { vec.Dots(dst[:], cosines, b[:]) }
