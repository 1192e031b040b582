// Package kmeans clusters a stream of weighted points across frames. Each
// frame's points go in; the cluster of each comes out, and a cluster keeps its
// number from frame to frame. It is MacQueen's sequential K-means with a fading
// memory. As in Fritzke's LBG-U (1997), a centre that is of little use moves to
// where the points are served worst, which is how clusters reach a newcomer.
package kmeans

import (
	"math"

	"talkerd/internal/dsp/vec"
)

const (
	// Dimensions is the length of a Point's features.
	Dimensions = 7
	// keep is how much of its past a cluster keeps with each frame: about twelve seconds' worth at ten a second.
	keep = 0.992
	// A centre moves when some cluster's error is moveMargin times what the move
	// would cost. The margin keeps clusters in place while little changes.
	moveMargin = 12
	// tiny keeps decaying values out of the slow subnormal range.
	tiny = 1e-6
)

// Point is a place in feature space, and how much it counts.
type Point struct {
	Features [Dimensions]float32
	Weight   float32
}

// Clusters are the K centres and what is remembered of their points.
type Clusters struct {
	centres [Dimensions][]float32
	// mass is the weight of a cluster's points, loss their squared distance, and
	// use how much further they would be from the next centre.
	mass, loss, use []float32
	distances, gap  []float32
	assigned        []int32
	started         int
}

// New returns k clusters that have no points.
func New(k int) *Clusters {
	c := &Clusters{
		mass: make([]float32, k), loss: make([]float32, k), use: make([]float32, k),
		distances: make([]float32, k), gap: make([]float32, k),
	}
	for d := range c.centres {
		c.centres[d] = make([]float32, k)
	}
	return c
}

// Add takes in a frame's points and returns the cluster of each, valid until
// the next call. If a cluster has left its old points for new ones, moved is its number, and otherwise -1.
func (c *Clusters) Add(points []Point) (assigned []int32, moved int) {
	c.assigned = c.assigned[:0]
	if len(points) == 0 {
		return c.assigned, -1
	}
	for _, past := range [][]float32{c.mass, c.loss, c.use} {
		vec.Affine(past, past, keep, tiny)
	}
	for _, p := range points {
		c.assigned = append(c.assigned, int32(c.add(p)))
	}
	return c.assigned, c.move(points)
}

// Shift moves a cluster's centre along one dimension, to keep up with points that are known to travel.
func (c *Clusters) Shift(cluster, dimension int, by float32) { c.centres[dimension][cluster] += by }

func (c *Clusters) add(p Point) int {
	if c.started < len(c.mass) {
		c.start(c.started, p)
		c.started++
		return c.started - 1
	}
	clear(c.distances)
	for d, centres := range &c.centres {
		vec.Affine(c.gap, centres, 1, -p.Features[d])
		vec.MulAdd(c.distances, c.gap, c.gap)
	}
	nearest, first, second := 0, float32(math.MaxFloat32), float32(math.MaxFloat32)
	for k, distance := range c.distances {
		if distance < first {
			nearest, first, second = k, distance, first
		} else if distance < second {
			second = distance
		}
	}
	c.mass[nearest] += p.Weight
	c.loss[nearest] += p.Weight * first
	c.use[nearest] += p.Weight * (second - first)
	for d, centres := range &c.centres {
		centres[nearest] += p.Weight / c.mass[nearest] * (p.Features[d] - centres[nearest])
	}
	return nearest
}

func (c *Clusters) start(k int, p Point) {
	for d, centres := range &c.centres {
		centres[k] = p.Features[d]
	}
	c.mass[k] = p.Weight
}

// move gives the least useful centre the farthest point of the worst cluster, if that pays.
func (c *Clusters) move(points []Point) int {
	worst, idle := vec.ArgMax(c.loss), 0
	for k, use := range c.use {
		if use < c.use[idle] {
			idle = k
		}
	}
	if idle == worst || c.started < len(c.mass) || c.loss[worst] <= moveMargin*c.use[idle] {
		return -1
	}
	farthest, longest := -1, float32(0)
	for i, p := range points {
		if int(c.assigned[i]) != worst {
			continue
		}
		var distance float32
		for d, centres := range &c.centres {
			gap := p.Features[d] - centres[worst]
			distance += p.Weight * gap * gap
		}
		if distance > longest {
			farthest, longest = i, distance
		}
	}
	if farthest < 0 {
		return -1
	}
	c.start(idle, points[farthest])
	c.assigned[farthest] = int32(idle)
	c.loss[worst] /= 2
	c.loss[idle], c.use[idle] = 0, c.loss[worst]
	return idle
}
