package ekf

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/vec"
	"talkerd/tdoa"
)

const (
	// levels is the number of window widths, 1, 2, 4 and so on, over which correlations are pooled.
	levels = 7
	// echoWorth weighs a site's echo in the floor, as in the square of its sum with the direct path.
	echoWorth = 2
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
	// pooled holds a zero, and then one pair's function once for each level.
	// The pairs take turns in it, so that it stays in the processor's first cache.
	pooled *vec.Table
	// deepest is the highest level that each pair is looked up at.
	deepest []int
	// lookups holds, for each pair, each cell's index into pooled, and sums each cell's
	// response. Both run layer by layer.
	lookups [][]uint16
	sums    []float32
	// response is each site's, as a z-score, and echo that of its image in the floor, times echoWorth. echo is the end of sums, or empty.
	response, echo []float32
}

func newSteerer(pairs []tdoa.Pair, survey *survey, space *space) *steerer {
	g := newGrid(space)
	s := &steerer{
		grid: g, pairs: pairs, pooled: new(vec.Table), deepest: make([]int, len(pairs)),
		sums: make([]float32, len(g.cells)), response: make([]float32, len(g.plan)),
	}
	s.echo = s.sums[len(s.sums)-g.echoes*len(g.plan):]
	for range pairs {
		s.lookups = append(s.lookups, make([]uint16, len(g.cells)))
	}
	paths, slack := make([]path, len(survey.stated)), 0.0
	if space.ranging {
		slack = askew
	}
	for i, c := range g.cells {
		if !space.admits(c.centre) {
			continue
		}
		survey.trace(paths, c.centre)
		site, layer := i/g.layers, i%g.layers
		for p, pair := range pairs {
			if level, first := window(paths[pair.A], paths[pair.B], c.size, slack, pair); first <= pair.Reach && first >= -pair.Reach {
				s.lookups[p][layer*len(g.plan)+site] = uint16(levelStart(pair, level) + pair.Reach + first)
				s.deepest[p] = max(s.deepest[p], level)
			}
		}
	}
	return s
}

// levelStart is where a level of a pair's function starts in pooled.
func levelStart(pair tdoa.Pair, level int) int { return 1 + level*(2*pair.Reach+1) }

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
	clear(s.sums)
	for p := range s.pairs {
		if c.Active[p] {
			s.pool(p, c.Of(p))
			vec.AddLookups(s.sums, s.pooled, s.lookups[p])
		}
	}
	clear(s.response)
	for layer := range slices.Chunk(s.sums[:len(s.sums)-len(s.echo)], len(s.plan)) {
		vec.Greater(s.response, layer, s.response)
	}
	vec.Scale(s.response, s.response, float32(1/c.Norm()))
	vec.Clamp(s.echo, s.echo, 0, math.MaxFloat32)
	vec.Scale(s.echo, s.echo, float32(echoWorth/c.Norm()))
}

// pool sets each level to the weighted maxima of pair p's function over windows twice as wide as the level before.
func (s *steerer) pool(p int, function []float32) {
	pair, weight := s.pairs[p], float32(s.pairs[p].Weight)
	narrow := s.pooled[levelStart(pair, 0):][:len(function)]
	vec.Clamp(narrow, function, -peakCap, peakCap)
	vec.Scale(narrow, narrow, weight)
	for level := 1; level <= s.deepest[p]; level++ {
		wide, shift := s.pooled[levelStart(pair, level):][:len(function)], min(1<<(level-1), len(narrow))
		copy(wide[len(wide)-shift:], narrow[len(wide)-shift:])
		vec.Greater(wide, narrow, narrow[shift:])
		vec.Affine(wide, wide, 1, -weight*chanceRise[level])
		narrow = wide
	}
}

// best returns the cell of a site that responded most.
func (s *steerer) best(site int) cell {
	best := 0
	for layer := range s.layers - s.echoes {
		if s.sums[layer*len(s.plan)+site] > s.sums[best*len(s.plan)+site] {
			best = layer
		}
	}
	return s.cells[site*s.layers+best]
}
