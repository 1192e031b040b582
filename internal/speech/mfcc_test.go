package speech

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"talkerd/internal/dsp/spectrum"
)

// textbookMFCC computes the coefficients of one window of samples in double precision.
func textbookMFCC(window []float32) (mfcc [Coefficients]float64) {
	x := make([]float64, len(window))
	for i, v := range window {
		x[i] = float64(v) * math.Pow(math.Sin(math.Pi*float64(i)/float64(len(x))), 2)
	}
	transform := fourier.NewFFT(len(x)).Coefficients(nil, x)
	edges := floats.LogSpan(make([]float64, MelBands+2), kneeHz+melLowHz, kneeHz+melHighHz)
	floats.AddConst(-kneeHz, edges)
	for m := range MelBands {
		var energy, area float64
		for k, c := range transform {
			hz := float64(k) * spectrum.Rate / float64(len(x))
			weight := max(min((hz-edges[m])/(edges[m+1]-edges[m]), (edges[m+2]-hz)/(edges[m+2]-edges[m+1])), 0)
			energy, area = energy+weight*(real(c)*real(c)+imag(c)*imag(c)), area+weight
		}
		for n := range mfcc {
			mfcc[n] += math.Log(energy/area) * math.Cos(math.Pi*float64(n*(2*m+1))/(2*MelBands)) * math.Sqrt(2.0/MelBands)
		}
	}
	mfcc[0] /= math.Sqrt2
	return mfcc
}

func TestMFCCsAreTheTextbooks(t *testing.T) {
	signal := mix(hiss(1, 2, 0.001), 0, babble(3, 2), 0.05)
	hops, _ := analyze(signal, nil)
	for i := fillHops; i < len(hops); i += 7 {
		end := (i + 1) * spectrum.Hop
		for n, want := range textbookMFCC(signal[end-spectrum.Window : end]) {
			if got := float64(hops[i].MFCC[n]); math.Abs(got-want) > 0.05 {
				t.Fatalf("hop %d: c%d is %v, want %v", i, n, got, want)
			}
		}
	}
}
