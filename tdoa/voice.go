package tdoa

import (
	"math"
	"math/cmplx"

	"talkerd/internal/spectrum"
	"talkerd/internal/vec"
)

// voiceBins is the number of bins, from 0 Hz, in which a voice is far stronger than a click.
const voiceBins = 128

// Voice holds each pair's cross-spectrum over the low band of the voiced hops
// alone. A keyboard correlates as well as a talker over the whole band, but
// here the voice masks it. So this tells which source is the one that speaks.
type Voice struct{ cross [][]complex64 }

func newVoice(pairs int) *Voice {
	v := &Voice{cross: make([][]complex64, pairs)}
	for p := range v.cross {
		v.cross[p] = make([]complex64, voiceBins)
	}
	return v
}

// At returns the correlation of pair p at a delay in samples, as a z-score.
func (v *Voice) At(p int, delay float64) float64 {
	var power [voiceBins]float32
	vec.Power(power[:], v.cross[p])
	energy := float64(vec.Sum(power[:]))
	if energy == 0 {
		return 0
	}
	turn := complex64(cmplx.Rect(1, 2*math.Pi*delay/spectrum.Window))
	var re, im float32
	for k := voiceBins - 1; k >= 0; k-- {
		bin := v.cross[p][k]
		re, im = re*real(turn)-im*imag(turn)+real(bin), re*imag(turn)+im*real(turn)+imag(bin)
	}
	return float64(re) / math.Sqrt(energy/2)
}
