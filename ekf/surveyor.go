package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/tdoa"
)

const (
	// spotFrames is how many frames of one still talker make a spot.
	spotFrames = 8
	// stillness is how far, in metres, the talker may move meanwhile.
	stillness = 0.08
	// clearPeak is the z-score from which a spot's peak is trusted.
	clearPeak = 3.0
	// respite is the time between spots, in seconds, once the survey has its fill of them.
	respite = 10.0
)

// surveyor refines the survey from speech. It averages the correlation while one
// talker keeps still, and picks its peaks with only the room file to go by, so
// that what was learnt wrongly cannot confirm itself.
type surveyor struct {
	stated *survey
	sum    *tdoa.Correlation
	fit    fit
	// talker and start say whose frames are in sum, and where they began.
	talker, frames int
	start          r3.Vec
	learnt         int
	next           float64
}

func newSurveyor(g *array.Geometry, pairs []tdoa.Pair) *surveyor {
	return &surveyor{stated: newSurvey(g), sum: tdoa.NewCorrelation(pairs)}
}

// watch takes in a frame that t dominates. It returns a spot when it has one.
func (s *surveyor) watch(now float64, t *talker, c *tdoa.Correlation, fitter *fitter) (spot, bool) {
	if now < s.next {
		return spot{}, false
	}
	if s.frames == 0 || t.id != s.talker || r3.Norm(r3.Sub(t.position(), s.start)) > stillness {
		s.sum.Reset()
		s.talker, s.frames, s.start = t.id, 0, t.position()
	}
	s.sum.Blend(c, 1)
	if s.frames++; s.frames < spotFrames {
		return spot{}, false
	}
	s.frames = 0

	prior := newFilter(t.position(), r3.Vec{X: stillness, Y: stillness, Z: 2 * stillness})
	fitter.fit(&s.fit, &prior, s.stated, s.sum)
	support, possible := make([]int, len(s.fit.lengths)), make([]int, len(s.fit.lengths))
	for p, pair := range fitter.pairs {
		clear := s.sum.At(p, s.fit.delay(pair)) >= clearPeak
		for _, m := range []int{pair.A, pair.B} {
			if clear {
				support[m]++
			}
			if s.sum.Active[p] {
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
