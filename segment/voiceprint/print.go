package voiceprint

import (
	"math"

	"talkerd/internal/dsp/vec"
)

// PhraseFrames is the length of the pieces in which speech joins a Print: a few words.
const PhraseFrames = 11

// roomFrames is how many frames the room's average is worth in the model of a voice.
const roomFrames = 25.0

// Speech is the sum of the vectors of some frames, and of their lengths.
type Speech struct {
	Sum    []float32
	Frames float32
}

// Add adds other to s.
func (s *Speech) Add(other Speech) {
	vec.Add(s.Sum, s.Sum, other.Sum)
	s.Frames += other.Frames
}

// Print sums up the phrases of one voice.
type Print struct {
	all Speech
	// directions is the sum of the phrases, each scaled to the square root of its
	// share of PhraseFrames, which is how the voice grows out of the noise.
	directions []float32
}

// NewPrint returns the Print of one phrase.
func (s *Space) NewPrint(phrase Speech) *Print {
	p := &Print{all: Speech{Sum: make([]float32, s.Size())}, directions: make([]float32, s.Size())}
	p.all.Add(phrase)
	copy(p.directions, phrase.Sum)
	s.normalise(p.directions, float32(math.Sqrt(p.Phrases())))
	return p
}

// Absorb adds the phrases of other to p.
func (p *Print) Absorb(other *Print) {
	p.all.Add(other.all)
	vec.Add(p.directions, p.directions, other.directions)
}

// Phrases returns how much speech p holds.
func (p *Print) Phrases() float64 { return float64(p.all.Frames) / PhraseFrames }

// Likeness returns the mean cosine between a phrase of p and one of other. Its
// expected value does not depend on how many phrases they have. It is 0 if either is empty.
func (p *Print) Likeness(other *Print) float64 {
	pairs := p.Phrases() * other.Phrases()
	if pairs == 0 {
		return 0
	}
	return float64(vec.Dot(p.directions, other.directions)) / pairs
}

// Model predicts the frames of one voice.
type Model struct {
	mean []float32
	half float32 // of the mean's squared length
}

// Fit sets m to the model of p less some of its speech, which may be none. A
// frame that is left in pulls the model towards itself, and so always fits it.
func (m *Model) Fit(p *Print, less Speech) {
	m.mean = append(m.mean[:0], p.all.Sum...)
	vec.Sub(m.mean, m.mean, less.Sum)
	vec.Scale(m.mean, m.mean, 1/(p.all.Frames-less.Frames+roomFrames))
	m.half = vec.Dot(m.mean, m.mean) / 2
}

// Score is, up to a factor, the log odds that speech is this voice's rather than the room's average.
func (m *Model) Score(speech Speech) float32 {
	return vec.Dot(m.mean, speech.Sum) - speech.Frames*m.half
}
