package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/tdoa"
)

const (
	// stillness is how far, in metres, a spot may lie from its track.
	stillness = 0.08
	// clearPeak is the z-score from which a spot's peak is trusted.
	clearPeak = 3.0
	// respite is the time between spots, in seconds, once the survey has its fill of them.
	respite = 10.0
)

// surveyor refines the survey from speech. It picks the peaks of a still talker's
// signature with only the room file to go by, so that what was learnt wrongly cannot confirm itself.
type surveyor struct {
	stated *survey
	fit    fit
	learnt int
	// next is the media time from which a spot is welcome.
	next float64
}

func newSurveyor(g *array.Geometry) *surveyor { return &surveyor{stated: newSurvey(g)} }

// measure returns the spot that the signature of a talker near position gives, if it is clear enough.
func (s *surveyor) measure(now float64, position r3.Vec, signature *tdoa.Correlation, fitter *fitter) (spot, bool) {
	if now < s.next {
		return spot{}, false
	}
	prior := newFilter(position, r3.Vec{X: stillness, Y: stillness, Z: 2 * stillness})
	fitter.fit(&s.fit, &prior, s.stated, signature)
	support, possible := make([]int, len(s.fit.lengths)), make([]int, len(s.fit.lengths))
	for p, pair := range fitter.pairs {
		trusted := signature.At(p, s.fit.delay(pair)) >= clearPeak
		for _, m := range []int{pair.A, pair.B} {
			if trusted {
				support[m]++
			}
			if signature.Active[p] {
				possible[m]++
			}
		}
	}
	found := spot{position: s.fit.position()}
	for m, n := range support {
		if n >= 2 && 2*n > possible[m] {
			found.heard, found.lengths = append(found.heard, m), append(found.lengths, s.fit.lengths[m])
		}
	}
	// Four paths are spent on the mouth's position and the moment of speaking.
	if len(found.heard) <= 4 || slices.ContainsFunc(found.lengths, math.IsNaN) {
		return spot{}, false
	}
	if s.learnt++; s.learnt > 4*maxSpots {
		s.next = now + respite
	}
	return found, true
}
