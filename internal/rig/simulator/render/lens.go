// Package render draws a simulated room: a pinhole camera, a textured set and
// jointed figures go in, and pictures come out. It shares no geometry with the
// camera model that it is used to test.
package render

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/picture"
)

// nearest is the least depth at which the lens sees anything, in metres.
const nearest = 0.25

// Lens is a pinhole camera with a level horizon and square pixels.
type Lens struct {
	position             r3.Vec
	right, down, forward r3.Vec
	focal                float64 // pixels
}

// NewLens returns a camera at position that looks at a point, with a horizontal field of view in degrees.
func NewLens(position, lookAt r3.Vec, fov float64) Lens {
	forward := r3.Unit(r3.Sub(lookAt, position))
	right := r3.Unit(r3.Cross(forward, r3.Vec{Z: 1}))
	return Lens{position, right, r3.Cross(forward, right), forward, picture.Width / 2 / math.Tan(fov*math.Pi/360)}
}

// Project returns where a point appears, in fractions of the picture from its
// top left, and whether that is within the picture.
func (l Lens) Project(point r3.Vec) (at r2.Vec, visible bool) {
	p := l.pixel(point)
	at = r2.Vec{X: p.X / picture.Width, Y: p.Y / picture.Height}
	return at, p.Z > nearest && at.X >= 0 && at.X <= 1 && at.Y >= 0 && at.Y <= 1
}

// pixel returns a point's column, row and depth.
func (l Lens) pixel(point r3.Vec) r3.Vec {
	way := r3.Sub(point, l.position)
	depth := r3.Dot(way, l.forward)
	return r3.Vec{
		X: picture.Width/2 + l.focal*r3.Dot(way, l.right)/depth,
		Y: picture.Height/2 + l.focal*r3.Dot(way, l.down)/depth,
		Z: depth,
	}
}

// ray returns the way through a column and row, scaled to a depth of one.
func (l Lens) ray(x, y float64) r3.Vec {
	across, down := (x-picture.Width/2)/l.focal, (y-picture.Height/2)/l.focal
	return r3.Add(l.forward, r3.Add(r3.Scale(across, l.right), r3.Scale(down, l.down)))
}
