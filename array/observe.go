package array

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
)

// Observability is what an array can measure of a talker's place.
type Observability int

// The levels of observability, each holding the one before.
const (
	// Nothing is what one microphone gives, or a line that cannot tell front from back.
	Nothing Observability = iota
	// Bearing is an azimuth from the centroid, without a range.
	Bearing
	// Position is a point on the floor.
	Position
)

const (
	// rangingSpan is the width, in metres, from which the curvature of the wavefront
	// gives a range: at 3 m, a centimetre of path is then worth about 0.3 m.
	rangingSpan = 1.5
	// overheadHeight is the height, in metres, from which an array looks down on every
	// mouth steeply enough for a direction to mark a place on the floor.
	overheadHeight = 2.2
	// An array is a line if it is no wider than lineRatio of its length, nor than lineWidth metres.
	lineRatio, lineWidth = 0.08, 0.1
	// sideReach is how far, in metres, an area may pass a line array and still lie on one side of it.
	sideReach = 0.5
)

// Observes returns what the array can measure of talkers within area, which may be nil.
func (g *Geometry) Observes(area floor.Polygon) Observability {
	_, length, _ := g.extent()
	_, line, known := g.Front(area)
	switch {
	case length < minSpacing, line && !known:
		return Nothing
	case g.Ranging(), g.Overhead() && !line:
		return Position
	default:
		return Bearing
	}
}

// Ranging reports whether the array is wide enough to measure how far away a talker is.
func (g *Geometry) Ranging() bool {
	_, length, _ := g.extent()
	return length >= rangingSpan && len(g.Microphones) > 2
}

// Overhead reports whether the array hangs above every talker.
func (g *Geometry) Overhead() bool { return g.Centroid.Z >= overheadHeight }

// Front reports whether the array is a line when seen from above, and so hears
// both of its sides alike. Then front is a unit vector across the line, and
// known says that area lies on that side alone.
func (g *Geometry) Front(area floor.Polygon) (front r2.Vec, line, known bool) {
	across, length, width := g.extent()
	if width > min(lineRatio*length, lineWidth) {
		return r2.Vec{}, false, false
	}
	var behind, ahead float64
	for _, corner := range area {
		side := r2.Dot(r2.Sub(corner, floor.Below(g.Centroid)), across)
		behind, ahead = max(behind, -side), max(ahead, side)
	}
	if behind > ahead {
		across, ahead, behind = r2.Scale(-1, across), behind, ahead
	}
	return across, true, ahead > behind && behind <= sideReach
}

// extent measures the array from above: its length along the line through the
// two microphones that are farthest apart, the unit vector across that line,
// and its width in that direction.
func (g *Geometry) extent() (across r2.Vec, length, width float64) {
	for a, first := range g.Microphones {
		for _, second := range g.Microphones[:a] {
			along := r2.Sub(floor.Below(first.Position), floor.Below(second.Position))
			if norm := r2.Norm(along); norm > length {
				across, length = r2.Vec{X: -along.Y / norm, Y: along.X / norm}, norm
			}
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, m := range g.Microphones {
		side := r2.Dot(floor.Below(m.Position), across)
		low, high = min(low, side), max(high, side)
	}
	return across, length, high - low
}
