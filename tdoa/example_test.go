package tdoa_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/tdoa"
)

// A burst of noise reaches the first of two microphones 7 samples late. GCC-PHAT
// finds that delay, and the SRP-PHAT map the direction of arrival that explains it.
func Example() {
	geometry, err := array.New([]array.Microphone{{Channel: 1, Position: r3.Vec{X: -0.15}}, {Channel: 2, Position: r3.Vec{X: 0.15}}}, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	const delay = 7
	rng, burst := rand.New(rand.NewPCG(1, 2)), make([]float32, spectrum.BlockSize+delay)
	for i := range burst {
		burst[i] = float32(rng.NormFloat64())
	}

	correlator, late, early := tdoa.NewCorrelator(geometry), spectrum.NewSTFT(), spectrum.NewSTFT()
	for from := 0; from < spectrum.BlockSize; from += spectrum.Hop {
		late.Push(burst[from:][:spectrum.Hop])
		early.Push(burst[from+delay:][:spectrum.Hop])
		correlator.Add(tdoa.Hop{
			Bins: [][]complex64{late.Bins, early.Bins}, Power: [][]float32{late.Power, early.Power}, Polarity: []float32{1, 1},
			Pooled: early.Power, Floor: make([]float32, spectrum.Bins),
		})
	}
	frame := correlator.Correlate()
	fmt.Printf("delay: %.1f samples\n", frame.Peaks(make([]tdoa.Peak, 0, 1), 0, -20, 20, 0)[0].Delay)

	const step = 15 // degrees
	var cells []tdoa.Cell
	for azimuth := 0.0; azimuth <= 180; azimuth += step {
		sin, cos := math.Sincos(azimuth * math.Pi / 180)
		cells = append(cells, tdoa.Cell{Centre: r3.Vec{X: 2 * cos, Y: 2 * sin}, Size: r3.Vec{X: 0.3, Y: 0.3}})
	}
	responses := make([]float32, len(cells))
	tdoa.NewSRP(geometry, frame.Pairs, cells).Steer(responses, frame.Correlation)
	fmt.Println("azimuth:", step*vec.ArgMax(responses), "degrees")
	// Output:
	// delay: 7.0 samples
	// azimuth: 60 degrees
}
