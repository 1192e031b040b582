package cca

import (
	"math"

	"talkerd/cca/kmeans"
	"talkerd/cca/quickshift"
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// partCount is K: a head, trunk and hands for each of a tableful, and some for whatever else moves.
	partCount = 40
	// For QuickShift, each of these differences weighs as much as being a cell apart.
	lumaUnit, chromaUnit, motionUnit = 10, 4, 0.25
	// Across frames a part's motion varies, and its colour less so: K-means goes mostly by place.
	lastingColour, lastingMotion = 0.2, 0.3
	// slight is the speed or acceleration up to which motion counts in full.
	// Beyond it the logarithm counts, so that one sweep of an arm does not outweigh a window of nods.
	slight = 0.04
)

// The features of a cell are its brightness, its colour, and both axes of its velocity and acceleration.
const luma, blue, red, planeCount = 0, 1, 2, 7

// partMotion is each part's mean downward velocity and size of acceleration in one frame, compressed.
type partMotion struct{ velocity, acceleration [partCount]float32 }

// parts divides what moves into segments in each frame, and gathers the segments into parts that last across frames.
type parts struct {
	planes    []*picture.Map
	segmenter *quickshift.Segmenter
	clusters  *kmeans.Clusters
	points    []kmeans.Point
	// cells are those that move, and segments and owners hold the segment and the part of each.
	cells, segments, owners []int32
}

func newParts() *parts {
	p := &parts{segmenter: quickshift.NewSegmenter(Width, Height), clusters: kmeans.New(partCount)}
	for range planeCount {
		p.planes = append(p.planes, newMap())
	}
	return p
}

// divide takes in a frame. It returns each part's motion, and the number of a part that is now another thing, or -1.
func (p *parts) divide(pic *picture.Picture, brightness *picture.Map, motion Motion, moving []int32) (partMotion, int) {
	p.cells, p.owners = moving, p.owners[:0]
	if len(moving) == 0 {
		return partMotion{}, -1
	}
	pic.ShrinkChroma(p.planes[blue], p.planes[red])
	for i, source := range [planeCount]struct {
		*picture.Map
		unit float32
	}{
		{brightness, lumaUnit}, {p.planes[blue], chromaUnit}, {p.planes[red], chromaUnit},
		{motion.Velocity.X, motionUnit}, {motion.Velocity.Y, motionUnit},
		{motion.Acceleration.X, motionUnit}, {motion.Acceleration.Y, motionUnit},
	} {
		vec.Scale(p.planes[i].V, source.V, 1/source.unit)
	}
	var count int
	p.segments, count = p.segmenter.Segment(p.planes, moving)
	p.describe(count, motion)
	assigned, moved := p.clusters.Add(p.points)
	for _, segment := range p.segments {
		p.owners = append(p.owners, assigned[segment])
	}
	return p.measure(motion), moved
}

// describe sets points to each segment's mean place, colour, speed and acceleration.
func (p *parts) describe(count int, motion Motion) {
	p.points = append(p.points[:0], make([]kmeans.Point, count)...)
	for i, cell := range p.cells {
		point := &p.points[p.segments[i]]
		point.Weight++
		for d, v := range [kmeans.Dimensions]float32{
			float32(cell % Width), float32(cell / Width),
			lastingColour * p.planes[luma].V[cell], lastingColour * p.planes[blue].V[cell], lastingColour * p.planes[red].V[cell],
			lastingMotion * motion.Speed.V[cell], lastingMotion * motion.AccelerationNorm.V[cell],
		} {
			point.Features[d] += v
		}
	}
	for i := range p.points {
		point := &p.points[i]
		vec.Scale(point.Features[:], point.Features[:], 1/point.Weight)
	}
}

// measure returns each part's mean motion, and carries its centre along.
func (p *parts) measure(motion Motion) (mean partMotion) {
	var size, across [partCount]float32
	for i, cell := range p.cells {
		part := p.owners[i]
		size[part]++
		across[part] += motion.Velocity.X.V[cell]
		mean.velocity[part] += motion.Velocity.Y.V[cell]
		mean.acceleration[part] += motion.AccelerationNorm.V[cell]
	}
	compress := func(v float32) float32 { return float32(math.Asinh(float64(v / slight))) }
	for part, n := range size {
		if n > 0 {
			p.clusters.Shift(part, 0, across[part]/n/2) // a cell is two of Motion's units wide
			mean.velocity[part], mean.acceleration[part] = compress(mean.velocity[part]/n), compress(mean.acceleration[part]/n)
		}
	}
	return mean
}
