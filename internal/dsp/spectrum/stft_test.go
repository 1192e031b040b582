package spectrum

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
)

func TestTheSpectrumIsGonumsOfTheNewestWindow(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(1, 1)), NewSTFT()
	signal := slices.Repeat([]float64{0}, Window)
	for range 6 {
		hop := make([]float32, Hop)
		for i := range hop {
			hop[i] = float32(rng.NormFloat64())
			signal = append(signal, float64(hop[i]))
		}
		s.Push(hop)

		// gonum's window is symmetric, so one sample more makes it periodic.
		newest := window.Hann(append(slices.Clone(signal[len(signal)-Window:]), 0))[:Window]
		for k, want := range fourier.NewFFT(Window).Coefficients(nil, newest) {
			if cmplx.Abs(complex128(s.Bins[k])-want) > 1e-3 || math.Abs(math.Sqrt(float64(s.Power[k]))-cmplx.Abs(want)) > 1e-3 {
				t.Fatalf("bin %d is %v with power %v, not %v", k, s.Bins[k], s.Power[k], want)
			}
		}
	}
}

func BenchmarkPush(b *testing.B) {
	s, hop := NewSTFT(), make([]float32, Hop)
	for b.Loop() {
		s.Push(hop)
	}
}
