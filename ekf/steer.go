package ekf

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/vec"
	"talkerd/tdoa"
)

const (
	// levels is the number of window widths, 1, 2, 4 and so on, over which correlations are pooled.
	levels = 7
	// askew widens every window of a spread array, in metres, for pairs that hang a few degrees off.
	askew = 0.02
)

// chanceRise is how much the largest value in a window of noise rises from each level to the next.
var chanceRise = [levels]float32{0, 0.3, 0.35, 0.4, 0.37, 0.33, 0.3}

// steerer computes the steered response of every site of a grid. A cell's
// response sums, over the pairs, the highest correlation at any delay that the
// cell could cause, less what noise would give. So a narrow peak is never
// stepped over, and neither a coarse grid nor a rough survey loses it.
type steerer struct {
	*grid
	pairs []tdoa.Pair
	// pooled holds the correlation once for each level, size values each, and then one zero.
	pooled []float32
	size   int
	// deepest is the highest level that each pair is looked up at.
	deepest []int
	// lookups holds, for each cell, each pair's index into pooled.
	lookups []uint32
	// response is each site's, as a z-score, and layer its best cell.
	response []float32
	layer    []uint8
}

func newSteerer(pairs []tdoa.Pair, survey *survey, space *space) *steerer {
	g, size := newGrid(space), len(tdoa.NewCorrelation(pairs).Values)
	s := &steerer{
		grid: g, pairs: pairs, pooled: make([]float32, levels*size+1), size: size, deepest: make([]int, len(pairs)),
		lookups:  make([]uint32, 0, len(g.cells)*len(pairs)),
		response: make([]float32, len(g.plan)), layer: make([]uint8, len(g.plan)),
	}
	paths, slack := make([]path, len(survey.stated)), 0.0
	if space.ranging {
		slack = askew
	}
	for _, c := range g.cells {
		survey.trace(paths, c.centre)
		for p, pair := range pairs {
			index := len(s.pooled) - 1
			if level, first := window(paths[pair.A], paths[pair.B], c.size, slack, pair); space.admits(c.centre) && first <= pair.Reach && first >= -pair.Reach {
				index, s.deepest[p] = level*size+pair.Zero+first, max(s.deepest[p], level)
			}
			s.lookups = append(s.lookups, uint32(index))
		}
	}
	return s
}

// window returns the level and the first lag of the values that a cell of some size could cause, given the paths from its centre.
func window(a, b path, size r3.Vec, slack float64, pair tdoa.Pair) (level, first int) {
	const lagsPerMetre = tdoa.Oversample / tdoa.MetresPerSample
	slope := r3.Sub(a.away, b.away)
	span := r3.Norm2(r3.Vec{X: slope.X * size.X, Y: slope.Y * size.Y, Z: slope.Z * size.Z})
	level = min(bits.Len(uint(0.85*lagsPerMetre*math.Sqrt(span+slack*slack))), levels-1)
	half := float64(int(1)<<level) / 2
	first = int(math.Floor((a.length-b.length)*lagsPerMetre + 1 - half))
	return level, max(first, min(-pair.Reach, first+int(half)))
}

// steer sets the response of every site to c.
func (s *steerer) steer(c *tdoa.Correlation) {
	s.pool(c)
	lookups, n, pooled := s.lookups, len(s.pairs), s.pooled
	for site := range s.response {
		var best float32
		for layer := range s.layers {
			var even, odd float32
			cell := lookups[:n]
			for ; len(cell) > 1; cell = cell[2:] {
				even += pooled[cell[0]]
				odd += pooled[cell[1]]
			}
			if len(cell) > 0 {
				even += pooled[cell[0]]
			}
			if lookups = lookups[n:]; even+odd > best {
				best, s.layer[site] = even+odd, uint8(layer)
			}
		}
		s.response[site] = best
	}
	vec.Scale(s.response, s.response, float32(1/c.Norm()))
}

// pool sets each level to the weighted maxima of c over windows twice as wide as the level before.
func (s *steerer) pool(c *tdoa.Correlation) {
	for p, pair := range s.pairs {
		weight := float32(pair.Weight)
		if !c.Active[p] {
			weight = 0
		}
		narrow := pair.Span(s.pooled)
		vec.Clamp(narrow, c.Of(p), -peakCap, peakCap)
		vec.Scale(narrow, narrow, weight)
		for level := 1; level <= s.deepest[p]; level++ {
			wide, shift := pair.Span(s.pooled[level*s.size:]), min(1<<(level-1), len(narrow))
			copy(wide[len(wide)-shift:], narrow[len(wide)-shift:])
			vec.Greater(wide, narrow, narrow[shift:])
			vec.Affine(wide, wide, 1, -weight*chanceRise[level])
			narrow = wide
		}
	}
}

// best returns the cell of a site that responded most.
func (s *steerer) best(site int) cell { return s.cells[site*s.layers+int(s.layer[site])] }
