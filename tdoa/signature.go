package tdoa

import (
	"math"

	"talkerd/internal/dsp/vec"
)

// landmark is the z-score from which a value of a signature is a path, and not noise.
const landmark = 2.5

// Signature is the average correlation of one source. Besides the direct path it
// holds the source's early echoes, which stay put while the source does. So it
// recognises the source where the direct path is weak, and takes it out of a
// frame whole, leaving no echo to pass for a second talker.
type Signature struct {
	*Correlation
	// weights are the values' excess over landmark.
	weights []float32
	// norm is what the weighted sum of noise comes to, and own what that of the signature does.
	norm, own float32
}

// NewSignature returns the signature of a source that has not been heard.
func NewSignature(pairs []Pair) *Signature {
	c := NewCorrelation(pairs)
	return &Signature{Correlation: c, weights: make([]float32, len(c.Values))}
}

// Learn blends c into the signature, which keeps a share of its evidence.
func (s *Signature) Learn(c *Correlation, keep float32) {
	s.Blend(c, keep)
	vec.Affine(s.weights, s.Values, 1, -landmark)
	vec.Clamp(s.weights, s.weights, 0, math.MaxFloat32)
	s.norm, s.own = float32(math.Sqrt(float64(Oversample*vec.Dot(s.weights, s.weights)))), vec.Dot(s.weights, s.Values)
}

// Match returns how strongly c shows the source, as a z-score.
func (s *Signature) Match(c *Correlation) float64 {
	return float64(vec.Dot(s.weights, c.Values) / (s.norm + tiny))
}

// Remove subtracts from c as much of the signature as it holds.
func (s *Signature) Remove(c *Correlation) { s.subtract(c, s.share(c)) }

// share returns how much of the signature c holds.
func (s *Signature) share(c *Correlation) float32 {
	return max(vec.Dot(s.weights, c.Values), 0) / (s.own + tiny)
}

func (s *Signature) subtract(c *Correlation, share float32) {
	vec.AddScaled(c.Values, s.Values, -share)
}
