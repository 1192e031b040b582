// Package embedding turns speech into speaker embeddings, and compares them:
// blocks of sound go in, and out comes the log-likelihood ratio (LLR) that two
// stretches of speech are one person's, allowing for the length of each.
package embedding

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/speech"
)

// Model is a speaker encoder. It is safe for concurrent use.
type Model interface {
	// Name identifies the weights.
	Name() string
	// Scoring says how its embeddings compare.
	Scoring() Scoring
	// NewStream returns an encoder for one room's sound.
	NewStream() Stream
}

// Stream embeds successive blocks of speech.
type Stream interface {
	// Embed takes in a block: its hops, and its samples at one microphone. The next call overwrites the result.
	Embed(hops *speech.Block, samples []float32) Share
	// Reset forgets the blocks so far, because the next does not follow them or is another talker's.
	Reset()
}

// Share is a Voice to add to that of each of the latest Blocks, which may be none.
type Share struct {
	Voice
	Blocks int
}

// Voice is the speaker embedding of some speech. Embeddings add up, so that of
// a turn is the sum of its frames'. The zero Voice has no speech.
type Voice struct {
	Sum     []float32
	Seconds float64
}

// Add adds other's speech to v, times a weight: −1 takes it out again.
func (v *Voice) Add(other Voice, weight float32) {
	if other.Seconds == 0 {
		return
	}
	if v.Sum == nil {
		v.Sum = make([]float32, len(other.Sum))
	}
	vec.AddScaled(v.Sum, other.Sum, weight)
	v.Seconds += float64(weight) * other.Seconds
}

// Clear empties v, and keeps its storage.
func (v *Voice) Clear() {
	clear(v.Sum)
	v.Seconds = 0
}

// Norm returns the length of v's sum.
func (v Voice) Norm() float64 { return math.Sqrt(float64(vec.Dot(v.Sum, v.Sum))) }
