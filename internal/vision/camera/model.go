// Package camera ties a fixed camera's picture to the room. Landmarks, or a
// stated position, target and field of view, go in; a pinhole model comes out
// that projects points of the room into the picture and casts rays back.
//
// Room points are in metres with z up. Image points are fractions of the
// picture's width and height from its top left corner. The model has square
// pixels, its optical axis at the picture's centre and no lens distortion.
package camera

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

// nearest is the least depth, in metres, at which a point counts as before the lens.
const nearest = 0.05

// Model is a pinhole camera.
type Model struct {
	// Position is the centre of the lens.
	Position r3.Vec
	// Right, Down and Forward are the camera's unit axes in the room's frame.
	Right, Down, Forward r3.Vec
	// Focal is the focal length in picture widths.
	Focal float64
	// Aspect is the picture's width over its height.
	Aspect float64
}

// Project returns where p appears. The result may lie outside the picture; ok
// is false if p is not before the lens.
func (m Model) Project(p r3.Vec) (at r2.Vec, ok bool) {
	depth := m.Depth(p)
	to, scale := r3.Sub(p, m.Position), m.Focal/max(depth, nearest)
	return r2.Vec{X: 0.5 + scale*r3.Dot(to, m.Right), Y: 0.5 + scale*m.Aspect*r3.Dot(to, m.Down)}, depth >= nearest
}

// Depth returns how far p lies along the optical axis, in metres.
func (m Model) Depth(p r3.Vec) float64 { return r3.Dot(r3.Sub(p, m.Position), m.Forward) }

// Ray returns the unit direction from the lens through an image point.
func (m Model) Ray(at r2.Vec) r3.Vec {
	across := r3.Scale((at.X-0.5)/m.Focal, m.Right)
	down := r3.Scale((at.Y-0.5)/(m.Focal*m.Aspect), m.Down)
	return r3.Unit(r3.Add(m.Forward, r3.Add(across, down)))
}

// AtHeight returns the point at height z that appears at an image point. ok is
// false if the ray never reaches that height.
func (m Model) AtHeight(at r2.Vec, z float64) (p r3.Vec, ok bool) {
	ray := m.Ray(at)
	rise := z - m.Position.Z
	if rise*ray.Z <= 0 {
		return r3.Vec{}, false
	}
	return r3.Add(m.Position, r3.Scale(rise/ray.Z, ray)), true
}

// FOV returns the horizontal field of view in degrees.
func (m Model) FOV() float64 { return 2 * math.Atan(0.5/m.Focal) * 180 / math.Pi }

// facing returns a level camera at the origin that looks along forward. One
// that looks straight down or up has +x to its right.
func facing(forward r3.Vec, focal float64) Model {
	forward = r3.Unit(forward)
	right := r3.Vec{X: 1}
	if level := r3.Cross(forward, r3.Vec{Z: 1}); r3.Norm(level) > 1e-9 {
		right = r3.Unit(level)
	}
	return Model{Right: right, Down: r3.Cross(forward, right), Forward: forward, Focal: focal}
}
