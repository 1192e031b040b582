// Package floor holds the plane geometry of a room's floor plan. Points are in
// metres in the room's frame: right-handed, with z up and the floor at z = 0.
// Azimuths are in degrees, counter-clockwise from +x as seen from above.
package floor

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// Polygon is a region of the floor, given by its corners in either order.
type Polygon []r2.Vec

// Contains reports whether point lies inside p, by the even-odd rule.
func (p Polygon) Contains(point r2.Vec) bool {
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a.Y > point.Y) != (b.Y > point.Y) && point.X < a.X+(point.Y-a.Y)*(b.X-a.X)/(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}

// Distance returns how far point lies outside p, in metres. It is negative inside.
func (p Polygon) Distance(point r2.Vec) float64 {
	nearest := math.Inf(1)
	for i, a := range p {
		edge, to := r2.Sub(p[(i+1)%len(p)], a), r2.Sub(point, a)
		along := 0.0
		if length2 := r2.Norm2(edge); length2 > 0 {
			along = min(max(r2.Dot(to, edge)/length2, 0), 1)
		}
		nearest = min(nearest, r2.Norm(r2.Sub(to, r2.Scale(along, edge))))
	}
	if p.Contains(point) {
		return -nearest
	}
	return nearest
}

// Crossed reports whether the ray from a point along an azimuth meets an edge of p.
func (p Polygon) Crossed(from r2.Vec, azimuth float64) bool {
	for i, a := range p {
		left, right := Turn(azimuth, Azimuth(from, a)), Turn(azimuth, Azimuth(from, p[(i+1)%len(p)]))
		if left*right <= 0 && math.Abs(left-right) < 180 {
			return true
		}
	}
	return false
}

// Bounds returns the smallest upright rectangle that holds p, which must have a corner.
func (p Polygon) Bounds() r2.Box {
	box := r2.Box{Min: p[0], Max: p[0]}
	for _, corner := range p[1:] {
		box.Min = r2.Vec{X: min(box.Min.X, corner.X), Y: min(box.Min.Y, corner.Y)}
		box.Max = r2.Vec{X: max(box.Max.X, corner.X), Y: max(box.Max.Y, corner.Y)}
	}
	return box
}
