package tdoa

import (
	"talkerd/array"
	"talkerd/internal/dsp/vec"
)

// clearExtreme is the z-score from which a pair's highest or lowest value is no accident.
const clearExtreme = 5.0

// Agreement sets dst to how well each microphone agrees in sign with those it is
// paired with, from 1 to -1, or 0 if there is no telling. A direct path makes a
// peak; if one of the two microphones is reversed, it makes a trough.
func (c *Correlation) Agreement(dst []float64) {
	var votes [array.MaxMicrophones]float64
	clear(dst)
	for p, pair := range c.Pairs {
		if !c.Active[p] {
			continue
		}
		votes[pair.A]++
		votes[pair.B]++
		peak, trough := vec.Max(c.Of(p)), -vec.Min(c.Of(p))
		if extreme := max(peak, trough); extreme >= clearExtreme {
			vote := min(max(3*float64((peak-trough)/extreme), -1), 1)
			dst[pair.A] += vote
			dst[pair.B] += vote
		}
	}
	for m := range dst {
		dst[m] /= max(votes[m], 1)
	}
}
