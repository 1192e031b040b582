// Package voice makes the dry speech of simulated talkers, at 16 kHz and with
// a mean power near one: from a recording, or by a cascade formant synthesiser
// (after Klatt 1980) that babbles words of no language.
package voice

import (
	"math"
	"math/rand/v2"
)

const rate = 16000

// Voice says how someone sounds.
type Voice struct {
	// Clip, if not empty, is recorded speech at 16 kHz. It plays in a loop, and the other fields do not count.
	Clip []float32

	// Pitch is the usual fundamental, in hertz.
	Pitch float64
	// Tract is the length of the vocal tract, in metres. The formants fall as it grows.
	Tract float64
	// Breathiness runs from 0, pressed and bright, to 1, soft and dull.
	Breathiness float64
	// Tempo is in syllables a second.
	Tempo float64
}

// cast lists voices that differ as people do; neighbours differ most.
var cast = []Voice{
	{Pitch: 108, Tract: 0.178, Breathiness: 0.15, Tempo: 4.4},
	{Pitch: 212, Tract: 0.146, Breathiness: 0.65, Tempo: 4.9},
	{Pitch: 138, Tract: 0.164, Breathiness: 0.85, Tempo: 5.2},
	{Pitch: 178, Tract: 0.154, Breathiness: 0.10, Tempo: 4.2},
	{Pitch: 90, Tract: 0.190, Breathiness: 0.55, Tempo: 4.0},
	{Pitch: 245, Tract: 0.138, Breathiness: 0.30, Tempo: 5.4},
}

// Synthetic returns the nth of an endless row of distinct voices, men's and women's by turns.
func Synthetic(n int) Voice {
	v := cast[n%len(cast)]
	if n >= len(cast) {
		rng := rand.New(rand.NewPCG(uint64(n), 0))
		v.Pitch *= between(rng, 0.88, 1.12)
		v.Tract *= between(rng, 0.95, 1.05)
		v.Breathiness = rng.Float64()
	}
	return v
}

// Stream is speech without end. No pause in it lasts over 0.4 s.
type Stream interface {
	// Begin skips to the start of a phrase.
	Begin()
	// Read fills dst with the next samples.
	Read(dst []float32)
}

// Open returns the voice's speech. What a synthetic voice says is drawn from rng.
func (v Voice) Open(rng *rand.Rand) Stream {
	if len(v.Clip) > 0 {
		return newRecording(v.Clip)
	}
	return newSynthesiser(v, rng)
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func fromDecibels(level float64) float64 { return math.Pow(10, level/20) }
