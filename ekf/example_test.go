package ekf_test

import (
	"fmt"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/rig/simulator"
	"talkerd/tdoa"
)

// A simulated talker stands at (2, 3) among four pairs of microphones. Each
// block of sound is correlated, and the tracker turns the delays into a place.
func Example() {
	scene := simulator.NewScene(1, 2)
	scene.People = []simulator.Person{simulator.Standing(2, 3, 0).Talking(0, 2)}

	var microphones []array.Microphone
	var channels []*spectrum.STFT
	hop := tdoa.Hop{Pooled: make([]float32, spectrum.Bins), Floor: make([]float32, spectrum.Bins)}
	for m, position := range scene.Array.Microphones {
		channel := spectrum.NewSTFT()
		microphones, channels = append(microphones, array.Microphone{Channel: m + 1, Position: position}), append(channels, channel)
		hop.Bins, hop.Power, hop.Polarity = append(hop.Bins, channel.Bins), append(hop.Power, channel.Power), append(hop.Polarity, 1)
	}
	geometry, err := array.New(microphones, nil)
	if err != nil {
		fmt.Println(err)
		return
	}

	correlator, tracker := tdoa.NewCorrelator(geometry), ekf.New(geometry, scene.Area)
	var tracks []ekf.Track
	for step := range scene.Steps() {
		for from := 0; from < spectrum.BlockSize; from += spectrum.Hop {
			clear(hop.Pooled)
			for m, channel := range channels {
				channel.Push(step.Block[m][from : from+spectrum.Hop])
				vec.AddScaled(hop.Pooled, channel.Power, 1/float32(len(channels)))
			}
			correlator.Add(hop)
		}
		tracks = tracker.Update(ekf.Input{T: step.Truth.T, Frame: correlator.Correlate(), Speech: true})
	}
	fmt.Printf("a talker at (%.0f, %.0f) m\n", tracks[0].Position.X, tracks[0].Position.Y)
	// Output: a talker at (2, 3) m
}
