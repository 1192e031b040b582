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
	// peaks are the indices of the values over landmark. Each is weighted by its excess.
	peaks []int32
	// norm is what the weighted sum of noise comes to, and own what that of the signature does.
	norm, own float32
}

// NewSignature returns the signature of a source that has not been heard.
func NewSignature(pairs []Pair) *Signature { return &Signature{Correlation: NewCorrelation(pairs)} }

// Learn fades the signature to a share keep of its evidence, and adds that of c.
func (s *Signature) Learn(c *Correlation, keep float32) {
	s.Blend(c, keep)
	s.peaks, s.own = s.peaks[:0], 0
	var squares float32
	for i, value := range s.Values {
		if weight := value - landmark; weight > 0 {
			s.peaks = append(s.peaks, int32(i))
			squares += weight * weight
			s.own += weight * value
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
func (s *Signature) Remove(c *Correlation) {
	if sum := s.weigh(c); sum > 0 {
		for _, i := range s.peaks {
			c.Values[i] -= sum / s.own * s.Values[i]
		}
	}
}

func (s *Signature) weigh(c *Correlation) (sum float32) {
	for _, i := range s.peaks {
		sum += (s.Values[i] - landmark) * c.Values[i]
	}
	return sum
}
