package picture

import "gonum.org/v1/gonum/spatial/r2"

// Box is an upright rectangle: left, top, right and bottom, as fractions of
// the picture's width and height from its top left corner.
type Box [4]float64

// Area returns the share of the picture that b covers.
func (b Box) Area() float64 { return max(b[2]-b[0], 0) * max(b[3]-b[1], 0) }

// Intersect returns the part that b and other share. Its Area is 0 if they are apart.
func (b Box) Intersect(other Box) Box {
	return Box{max(b[0], other[0]), max(b[1], other[1]), min(b[2], other[2]), min(b[3], other[3])}
}

// IoU returns the area that b and other share over the area that they cover together.
func (b Box) IoU(other Box) float64 {
	shared := b.Intersect(other).Area()
	if shared == 0 {
		return 0
	}
	return shared / (b.Area() + other.Area() - shared)
}

// Union returns the smallest box that holds b and other.
func (b Box) Union(other Box) Box {
	return Box{min(b[0], other[0]), min(b[1], other[1]), max(b[2], other[2]), max(b[3], other[3])}
}

// Centre returns the middle of b.
func (b Box) Centre() r2.Vec { return r2.Vec{X: (b[0] + b[2]) / 2, Y: (b[1] + b[3]) / 2} }

// Part returns the box whose edges are at the given fractions of b, which may lie beyond 0 and 1.
func (b Box) Part(left, top, right, bottom float64) Box {
	w, h := b[2]-b[0], b[3]-b[1]
	return Box{b[0] + left*w, b[1] + top*h, b[0] + right*w, b[1] + bottom*h}
}
