package ekf

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/vec"
	"talkerd/tdoa"
)

const (
	// levels is the number of window widths, 1, 2, 4 and so on, over which correlations are pooled.
	levels = 7
	// coarseShare is how much of its range of delays the mean pair may span in one cell of the grid.
	coarseShare = 0.035
	// fineSpan is the span of delays, in samples, at which a cell is not worth splitting.
	fineSpan = 0.4
	// smallestCell, in metres, stops the splitting beside a microphone, where delays change fastest.
	smallestCell = 0.12
	// beam is the number of cells that are refined together.
	beam = 12
	// maxSplits bounds the refinement.
	maxSplits = 10
)

// chanceRise is how much the largest value in a window of noise rises from each level to the next.
var chanceRise = [levels]float32{0, 0.3, 0.35, 0.4, 0.37, 0.33, 0.3}

// cell is a box in the room, and its steered response.
type cell struct {
	centre, size r3.Vec
	score        float32
}

// searcher finds the place with the highest steered response, coarse to fine.
// A cell's response sums, over the pairs, the highest correlation at any delay
// that the cell could cause, less what noise would give. So a narrow peak is
// never stepped over, and the grid can be coarse.
type searcher struct {
	pairs  []tdoa.Pair
	survey *survey
	paths  []path
	// tolerance is how far the survey may put each pair's delay off, in samples.
	tolerance []float64
	// pooled holds the correlation once for each level, and then one zero.
	pooled []float32
	size   int
	// grid covers the room, and lookups holds each of its cells' indices into pooled.
	grid         []cell
	lookups      []uint32
	best, halves []cell
	scratch      []uint32
}

func newSearcher(pairs []tdoa.Pair, s *survey, space *space) *searcher {
	size := len(tdoa.NewCorrelation(pairs).Values)
	search := &searcher{
		pairs: pairs, survey: s, paths: make([]path, len(s.stated)), tolerance: make([]float64, len(pairs)),
		pooled: make([]float32, levels*size+1), size: size,
		best: make([]cell, 0, beam), halves: make([]cell, 0, 2*beam), scratch: make([]uint32, len(pairs)),
	}
	search.tolerate(space.bounds.Center())
	search.tile(cell{centre: space.bounds.Center(), size: space.bounds.Size()}, space)
	return search
}

// tolerate sets the tolerances to the survey's uncertainty for a talker at position.
func (s *searcher) tolerate(position r3.Vec) {
	s.survey.trace(s.paths, position)
	for p, pair := range s.pairs {
		a, b := pair.A, pair.B
		variance := s.survey.covariance(s.paths, a, a) + s.survey.covariance(s.paths, b, b) - 2*s.survey.covariance(s.paths, a, b)
		s.tolerance[p] = math.Sqrt(max(variance, 0)) / tdoa.MetresPerSample
	}
}

// tile splits c until its parts are coarse cells, and adds those to the grid.
func (s *searcher) tile(c cell, space *space) {
	if !space.admits(c) {
		return
	}
	spans, share := s.locate(s.scratch, c)
	if longest := max(c.size.X, c.size.Y); longest > smallestCell && (share > coarseShare && spans.X+spans.Y+spans.Z > fineSpan || space.crowds(c)) {
		if space.crowds(c) {
			spans = c.size
		}
		for _, half := range split(c, spans) {
			s.tile(half, space)
		}
		return
	}
	s.grid = append(s.grid, c)
	s.lookups = append(s.lookups, s.scratch...)
}

// split halves c along the axis with the largest span.
func split(c cell, spans r3.Vec) [2]cell {
	var step r3.Vec
	switch {
	case spans.X >= max(spans.Y, spans.Z):
		step.X = c.size.X / 4
	case spans.Y >= spans.Z:
		step.Y = c.size.Y / 4
	default:
		step.Z = c.size.Z / 4
	}
	size := r3.Sub(c.size, r3.Scale(2, step))
	return [2]cell{{centre: r3.Sub(c.centre, step), size: size}, {centre: r3.Add(c.centre, step), size: size}}
}

// locate sets lookups to the index into pooled of each pair's window for c. It
// returns the mean span of delays along each of the cell's sides, in samples,
// and the mean share of its range that a pair spans.
func (s *searcher) locate(lookups []uint32, c cell) (spans r3.Vec, share float64) {
	s.survey.trace(s.paths, c.centre)
	for p, pair := range s.pairs {
		a, b := s.paths[pair.A], s.paths[pair.B]
		slope := r3.Scale(1/tdoa.MetresPerSample, r3.Sub(a.away, b.away))
		span := r3.Vec{X: math.Abs(slope.X) * c.size.X, Y: math.Abs(slope.Y) * c.size.Y, Z: math.Abs(slope.Z) * c.size.Z}
		spans = r3.Add(spans, span)
		width := tdoa.Oversample * math.Sqrt(r3.Norm2(span)+9*s.tolerance[p]*s.tolerance[p])
		share += r3.Norm(span) * tdoa.Oversample / float64(2*pair.Reach)
		level := 0
		for level < levels-1 && float64(int(1)<<level) < 0.85*width {
			level++
		}
		window := 1 << level
		first := int(math.Floor((a.length-b.length)/tdoa.MetresPerSample*tdoa.Oversample + 1 - float64(window)/2))
		first = max(first, min(-pair.Reach, first+window/2))
		if first < -pair.Reach || first > pair.Reach {
			lookups[p] = uint32(len(s.pooled) - 1)
		} else {
			lookups[p] = uint32(level*s.size + pair.Zero + first)
		}
	}
	n := float64(len(s.pairs))
	return r3.Scale(1/n, spans), share / n
}

// pool sets each level to the maxima of c over windows twice as wide as the level before.
func (s *searcher) pool(c *tdoa.Correlation) {
	vec.Clamp(s.pooled[:s.size], c.Values, -peakCap, peakCap)
	for level := 1; level < levels; level++ {
		narrow, wide := s.pooled[(level-1)*s.size:][:s.size], s.pooled[level*s.size:][:s.size]
		for p, pair := range s.pairs {
			from, to := pair.Span(narrow), pair.Span(wide)
			if !c.Active[p] {
				clear(to)
				continue
			}
			// max(a, b) is a + max(b - a, 0).
			shift := min(1<<(level-1), len(from))
			vec.Sub(to, from[shift:], from)
			clear(to[len(to)-shift:])
			vec.Clamp(to, to, 0, math.MaxFloat32)
			vec.Add(to, to, from)
			vec.Affine(to, to, 1, -chanceRise[level])
		}
	}
}

func (s *searcher) respond(lookups []uint32) float32 {
	var sum float32
	for _, i := range lookups {
		sum += s.pooled[i]
	}
	return sum
}

// search returns the small cell with the highest response. Besides the best of
// the grid it refines hints, the places where talkers have been.
func (s *searcher) search(c *tdoa.Correlation, hints []cell) cell {
	s.pool(c)
	s.best = s.best[:0]
	n := len(s.pairs)
	for i, c := range s.grid {
		c.score = s.respond(s.lookups[i*n:][:n])
		s.offer(c)
	}
	for _, hint := range hints {
		s.locate(s.scratch, hint)
		hint.score = s.respond(s.scratch)
		s.offer(hint)
	}
	s.tolerate(s.best[0].centre)
	for range maxSplits {
		s.halves = s.halves[:0]
		refined := false
		for _, c := range s.best {
			if spans, _ := s.locate(s.scratch, c); max(spans.X, spans.Y, spans.Z) > fineSpan {
				halves := split(c, spans)
				s.halves, refined = append(s.halves, halves[:]...), true
			} else {
				s.halves = append(s.halves, c)
			}
		}
		if !refined {
			break
		}
		s.best = s.best[:0]
		for _, c := range s.halves {
			s.locate(s.scratch, c)
			c.score = s.respond(s.scratch)
			s.offer(c)
		}
	}
	return s.best[0]
}

// offer keeps c if it is among the beam best so far, which stand in falling order.
func (s *searcher) offer(c cell) {
	if len(s.best) < beam {
		s.best = append(s.best, c)
	} else if c.score <= s.best[beam-1].score {
		return
	}
	i := len(s.best) - 1
	for ; i > 0 && s.best[i-1].score < c.score; i-- {
		s.best[i] = s.best[i-1]
	}
	s.best[i] = c
}
