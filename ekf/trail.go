package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/vec"
	"talkerd/tdoa"
)

const (
	// stepCost is the evidence, in squared z-scores, that a step to the next site costs.
	stepCost = 30
	// directShare is the least evidence for a mouth, relative to that for its mirror image in a wall.
	// Microphones on that wall hear both at once, which draws the image in to it. That is less telling, and takes facingShare.
	directShare, facingShare = 0.22, 0.5
)

// trail holds, for each site of a grid, the evidence for the best walk that ends
// there: the Viterbi recursion over a source's steered responses. An echo can
// outshine the mouth for a frame, but seldom along a whole walk.
type trail []float32

// scout extends trails with the steered response, and reads them.
type scout struct {
	*steerer
	space        *space
	moved, swept []float32
}

func newScout(pairs []tdoa.Pair, survey *survey, space *space) *scout {
	s := newSteerer(pairs, survey, space)
	return &scout{steerer: s, space: space, moved: make([]float32, len(s.plan)), swept: make([]float32, len(s.plan))}
}

// extend fades a trail to a share keep, lets it take a step, and adds the latest response. A hard floor's
// echo passes for a mouth nearer the middle of the room, so it is counted for the site that it lies under,
// as far as the direct path is there too.
func (s *scout) extend(t trail, keep float32) {
	for _, stride := range [...]int{1, s.columns} {
		if stride < len(t) {
			vec.Affine(s.moved, t, 1, -stepCost)
			copy(s.swept, t)
			vec.Greater(s.swept, s.moved[stride:], t)
			copy(t, s.swept[:stride])
			vec.Greater(t[stride:], s.moved, s.swept[stride:])
		}
	}
	vec.Scale(t, t, keep)
	vec.MulAdd(t, s.response, s.response)
	vec.MulAdd(t, s.echo, s.response)
}

// end returns the site at which a trail's source is. A talker who faces a wall is
// heard best by its echo, so a site that could be one gives way to the mouth that it mirrors.
func (s *scout) end(t trail) int {
	best := vec.ArgMax(t)
	image := s.plan[best]
	if !s.space.ranging || s.space.beyond(image) < -wallError/2 {
		return best
	}
	highest, most := t[best], float32(0)
	for site, evidence := range t {
		if evidence <= max(most, directShare*highest) || !s.summit(t, site) {
			continue
		}
		if facing, mirrored := s.space.echoes(image, s.plan[site]); mirrored || facing && evidence > facingShare*highest {
			best, most = site, evidence
		}
	}
	return best
}

// summit reports whether a site has more evidence than its neighbours.
func (s *scout) summit(t trail, site int) bool {
	return site >= s.columns && site+s.columns < len(t) && t[site] >= max(t[site-1], t[site+1], t[site-s.columns], t[site+s.columns])
}

// near returns the highest of the values, one a site, within a distance in metres of a position.
func (s *scout) near(values []float32, position r3.Vec, distance float64) (most float32) {
	if s.space.level {
		sites := float64(s.columns)
		middle, half := int(math.Round(s.space.azimuth(position)/360*sites)), int(distance/(2*math.Pi*usualRange)*sites)
		for i := middle - half; i <= middle+half; i++ {
			most = max(most, values[(i+s.columns)%s.columns])
		}
		return most
	}
	left, right := span(s.xs, position.X, distance)
	first, last := span(s.ys, position.Y, distance)
	for row := first; row < last; row++ {
		most = max(most, vec.Max(values[row*s.columns:][left:right]))
	}
	return most
}

// span returns the range of the cells between edges that come within distance of at. It holds at least one.
func span(edges []float64, at, distance float64) (from, to int) {
	from, _ = slices.BinarySearch(edges, at-distance)
	to, _ = slices.BinarySearch(edges, at+distance)
	from = min(max(from-1, 0), len(edges)-2)
	return from, min(max(to, from+1), len(edges)-1)
}
