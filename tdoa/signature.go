package tdoa

import "math"

// landmark is the z-score from which a value of a signature is a path, and not noise.
const landmark = 2.5

// Signature is the average correlation of one source. Besides the direct path it
// holds the source's early echoes, which stay put while the source does. So it
// recognises the source where the direct path is weak, and takes it out of a
// frame whole, leaving no echo to pass for a second talker.
type Signature struct {
	*Correlation
	// peaks are the values over landmark. Each is weighted by its excess.
	peaks []indexed
	// norm is what the weighted sum of noise comes to, and own what that of the signature does.
	norm, own float32
}

// NewSignature returns the signature of a source that has not been heard.
func NewSignature(pairs []Pair) *Signature { return &Signature{Correlation: NewCorrelation(pairs)} }

type indexed struct {
	index int32
	value float32
}

// Mark finds the peaks of what has been blended into the signature. Match and Remove go by those.
func (s *Signature) Mark() {
	s.peaks, s.own = s.peaks[:0], 0
	var squares float32
	for i, value := range s.Values {
		if value > landmark {
			s.peaks = append(s.peaks, indexed{int32(i), value})
			squares += (value - landmark) * (value - landmark)
			s.own += (value - landmark) * value
		}
	}
	s.norm = float32(math.Sqrt(float64(Oversample * squares)))
}

// Match returns how strongly c shows the source, as a z-score.
func (s *Signature) Match(c *Correlation) float64 {
	if len(s.peaks) == 0 {
		return 0
	}
	return float64(s.weigh(c) / s.norm)
}

// Remove subtracts from c as much of the signature as it holds.
func (s *Signature) Remove(c *Correlation) { s.subtract(c, s.share(c)) }

// share returns how much of the signature c holds.
func (s *Signature) share(c *Correlation) float32 { return max(s.weigh(c), 0) / (s.own + tiny) }

func (s *Signature) subtract(c *Correlation, share float32) {
	for _, peak := range s.peaks {
		c.Values[peak.index] -= share * peak.value
	}
}

func (s *Signature) weigh(c *Correlation) (sum float32) {
	for _, peak := range s.peaks {
		sum += (peak.value - landmark) * c.Values[peak.index]
	}
	return sum
}
