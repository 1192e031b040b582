package render

import (
	"image/color"
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator/noise"
)

// Set is what never moves in the picture.
type Set struct {
	// Seed chooses the textures and posters.
	Seed uint64
	Size r3.Vec
	// Table is the outline of a top at TableHeight, or empty.
	Table       r2.Box
	TableHeight float64
	// Screen, if not nil, is a point near a wall. A moving picture hangs on that wall above it.
	Screen *r3.Vec
}

const screenWidth, screenHeight = 1.3, 0.75 // metres

// A colour is luma from 0 to 255, and the two chromas about zero, so scaling it dims it.
type colour struct{ y, cb, cr float32 }

func rgb(r, g, b uint8) colour {
	y, cb, cr := color.RGBToYCbCr(r, g, b)
	return colour{float32(y), float32(cb) - 128, float32(cr) - 128}
}

func (c colour) times(gain float64) colour {
	g := float32(gain)
	return colour{c.y * g, c.cb * g, c.cr * g}
}

func (c colour) mix(other colour, share float64) colour {
	s := float32(share)
	return colour{c.y + s*(other.y-c.y), c.cb + s*(other.cb-c.cb), c.cr + s*(other.cr-c.cr)}
}

// dye returns one of endless colours, given three values in [-1, 1].
func dye(light, blue, red float64) colour {
	return colour{float32(125 + 55*light), float32(42 * blue), float32(48 * red)}
}

func randomDye(seed uint64, n int) colour {
	return dye(noise.Hash(seed, n, 0), noise.Hash(seed, n, 1), noise.Hash(seed, n, 2))
}

// grain returns a gain about one that varies at three scales, the largest a unit.
func grain(seed uint64, x, y, depth float64) float64 {
	return 1 + depth*(noise.Plane(seed, x, y)+0.6*noise.Plane(seed+1, 4*x, 4*y)+0.5*noise.Plane(seed+2, 15*x, 15*y))
}

// A hit is what a ray meets.
type hit struct {
	depth    float64
	colour   colour
	onScreen bool
	at       r2.Vec // metres from the screen's centre
}

// cast follows a ray to the table or the room's shell.
func (s Set) cast(from, ray r3.Vec) hit {
	if depth := (s.TableHeight - from.Z) / ray.Z; depth > 0 && !s.Table.Empty() {
		if p := r3.Add(from, r3.Scale(depth, ray)); s.Table.Contains(floor.Below(p)) {
			return hit{depth: depth, colour: rgb(168, 128, 84).times(grain(s.Seed+10, 0.8*p.X, 5*p.Y, 0.08))}
		}
	}
	toX, toY, toZ := leave(from.X, ray.X, s.Size.X), leave(from.Y, ray.Y, s.Size.Y), leave(from.Z, ray.Z, s.Size.Z)
	depth := min(toX, toY, toZ)
	p := r3.Add(from, r3.Scale(depth, ray))
	switch {
	case depth == toZ && ray.Z > 0:
		return hit{depth: depth, colour: rgb(215, 215, 210).times(grain(s.Seed+20, p.X, p.Y, 0.02))}
	case depth == toZ:
		tile := 1 + 0.1*noise.Hash(s.Seed+30, int(p.X*2), int(p.Y*2))
		return hit{depth: depth, colour: rgb(88, 96, 106).mix(randomDye(s.Seed, -1), 0.15).times(tile * grain(s.Seed+40, p.X, p.Y, 0.05))}
	case depth == toX:
		return s.wall(p, r3.Vec{Y: 1}, depth, 0.9)
	default:
		return s.wall(p, r3.Vec{X: 1}, depth, 1)
	}
}

// leave returns how far a ray goes before one coordinate leaves [0, length].
func leave(from, step, length float64) float64 {
	if step > 0 {
		return (length - from) / step
	}
	return math.Abs(from / step)
}

// wall returns the plaster, poster or screen at p, on a wall that runs along a unit vector.
func (s Set) wall(p, along r3.Vec, depth, light float64) hit {
	across := r3.Vec{X: along.Y, Y: along.X}
	if s.Screen != nil {
		way := r3.Sub(p, *s.Screen)
		at := r2.Vec{X: r3.Dot(way, along), Y: way.Z - screenHeight/2}
		if math.Abs(r3.Dot(way, across)) < screenWidth/2 && math.Abs(at.X) < screenWidth/2 && math.Abs(at.Y) < screenHeight/2 {
			return hit{depth: depth, onScreen: true, at: at}
		}
	}
	const bay = 1.1 // metres of wall that hold one poster, or none
	u, seed := r3.Dot(p, along), s.Seed+uint64(50+10*along.X+20*math.Round(r3.Dot(p, across)))
	n := int(u / bay)
	c := rgb(196, 189, 176).mix(randomDye(s.Seed, -2), 0.12).times(grain(seed, u, p.Z, 0.04))
	if noise.Hash(seed, n, 3) > 0.1 && math.Abs(u-(float64(n)+0.5)*bay) < 0.3+0.1*noise.Hash(seed, n, 4) && math.Abs(p.Z-1.65-0.2*noise.Hash(seed, n, 5)) < 0.28 {
		c = randomDye(seed, n).times(grain(seed+3, 3*u, 3*p.Z, 0.15))
	}
	return hit{depth: depth, colour: c.times(light)}
}

// programme returns the screen's colour at a point: patterns that pan, with a cut every few seconds.
func programme(seed uint64, at r2.Vec, t float64) colour {
	const shot = 3.7 // seconds
	seed += 7 * uint64(int64(t/shot))
	x, y := 5*at.X+3*noise.Line(seed+3, 0.8*t), 5*at.Y+2*noise.Line(seed+4, 0.7*t)
	return dye(1.7*noise.Plane(seed, 1.5*x, 1.5*y), noise.Plane(seed+1, x, y), noise.Plane(seed+2, x, y))
}
