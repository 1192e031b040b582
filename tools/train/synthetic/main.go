// Command synthetic writes the simulator's voices and noises as training material:
// raw 32-bit samples at 16 kHz, in the folders voices and noises of the folder named.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/input/pcm"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/voice"
)

const (
	// The voices are numbered from firstVoice, beyond those that the demo and the tests use.
	firstVoice, voices, voiceSeconds = 1000, 36, 30
	takes, noiseSeconds              = 8, 13
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: synthetic FOLDER")
	}
	for n := firstVoice; n < firstVoice+voices; n++ {
		samples := make([]float32, voiceSeconds*spectrum.Rate)
		voice.Synthetic(n).Open(rand.New(rand.NewPCG(uint64(n), 1))).Read(samples)
		save(fmt.Sprintf("voices/%d.f32", n), samples)
	}
	for _, kind := range []simulator.NoiseKind{
		simulator.Fan, simulator.Typing, simulator.Knocks, simulator.Door, simulator.Whine, simulator.Beeps, simulator.Squeaks, simulator.Rustle,
	} {
		for take := range takes {
			scene := simulator.NewScene(uint64(firstVoice+take), noiseSeconds)
			scene.Noises = []simulator.Noise{{Kind: kind, Position: r3.Vec{X: 2, Y: 2, Z: 1}}}
			var samples []float32
			for step := range scene.Steps() {
				samples = append(samples, step.Block[0]...)
			}
			save(fmt.Sprintf("noises/%d-%d.f32", kind, take), samples)
		}
	}
}

func save(name string, samples []float32) {
	path := filepath.Join(os.Args[1], name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(path, pcm.Bytes(samples), 0o600); err != nil {
		log.Fatal(err)
	}
}
