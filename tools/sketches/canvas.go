package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/rig/simulator/noise"
)

// rgb is a colour as a camera codes it, each part from 0 to 1.
type rgb struct{ r, g, b float64 }

func (c rgb) times(gain float64) rgb { return rgb{c.r * gain, c.g * gain, c.b * gain} }

// mix returns the colour a share of the way to other. The share is held within 0 and 1.
func (c rgb) mix(other rgb, share float64) rgb {
	if share <= 0 {
		return c
	}
	if share >= 1 {
		return other
	}
	return rgb{c.r + share*(other.r-c.r), c.g + share*(other.g-c.g), c.b + share*(other.b-c.b)}
}

// dice draws the random choices of one example.
type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// ratio is uniform in the logarithm.
func (d dice) ratio(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) normal(sigma float64) float64 { return sigma * d.NormFloat64() }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// sometimes returns value with chance p, or else 0.
func (d dice) sometimes(p, value float64) float64 {
	if d.chance(p) {
		return value
	}
	return 0
}

func (d dice) vector(sigma float64) r3.Vec {
	return r3.Vec{X: d.normal(sigma), Y: d.normal(sigma), Z: d.normal(sigma)}
}

// colour returns any colour. Most are dull, and some are those of skin.
func (d dice) colour() rgb {
	if d.chance(0.12) {
		return d.skin()
	}
	grey := min(max(d.between(-0.1, 1.05), 0.03), 0.97)
	return rgb{grey, grey, grey}.mix(rgb{d.Float64(), d.Float64(), d.Float64()}, d.Float64()*d.between(0, 1.1))
}

func (d dice) skin() rgb {
	tone := rgb{0.95, 0.78, 0.68}.mix(rgb{0.3, 0.18, 0.12}, d.Float64()*d.between(0.5, 1))
	return rgb{tone.r, tone.g * d.between(0.93, 1.05), tone.b * d.between(0.85, 1.1)}
}

// grains is a tile of smooth noise from -1 to 1, with eight entries a unit.
var grains = func() (tile [512][512]float32) {
	for y := range tile {
		for x := range tile[y] {
			tile[y][x] = float32(noise.Plane(1, float64(x)/8, float64(y)/8))
		}
	}
	return tile
}()

// grain returns smooth noise that changes course about once a unit.
func grain(x, y float64) float64 { return float64(grains[int(8*y+1e6)&511][int(8*x+1e6)&511]) }

// A frame places a body or a head on the canvas. Its own axes are x to its left, y up and z forwards. Those
// of the canvas are x to the right, y down and z towards the camera, in pixels. The projection is orthographic.
type frame struct {
	origin  r3.Vec
	x, y, z r3.Vec
	// scale is the pixels in one of its units.
	scale float64
}

func upright(origin r3.Vec, scale float64) frame {
	return frame{origin, r3.Vec{X: 1}, r3.Vec{Y: -1}, r3.Vec{Z: 1}, scale}
}

// turned returns f turned to its left, then bowed, then tilted, in radians.
func (f frame) turned(yaw, pitch, roll float64) frame {
	turn := func(a, b *r3.Vec, angle float64) {
		sin, cos := math.Sincos(angle)
		*a, *b = r3.Add(r3.Scale(cos, *a), r3.Scale(sin, *b)), r3.Sub(r3.Scale(cos, *b), r3.Scale(sin, *a))
	}
	turn(&f.z, &f.x, yaw)
	turn(&f.y, &f.z, pitch)
	turn(&f.x, &f.y, roll)
	return f
}

// place returns where a point of the frame is on the canvas.
func (f *frame) place(p r3.Vec) r3.Vec {
	return r3.Add(f.origin, r3.Scale(f.scale, r3.Add(r3.Scale(p.X, f.x), r3.Add(r3.Scale(p.Y, f.y), r3.Scale(p.Z, f.z)))))
}

// along returns a direction of the canvas in the frame's axes.
func (f *frame) along(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(v, f.x), Y: r3.Dot(v, f.y), Z: r3.Dot(v, f.z)}
}

// A paint returns the colour at a point of a frame, or false where the surface has a hole.
type paint func(p r3.Vec) (rgb, bool)

func plain(c rgb) paint { return func(r3.Vec) (rgb, bool) { return c, true } }

// A canvas is a picture with a depth buffer, and one lamp.
type canvas struct {
	w, h   int
	colour []rgb
	depth  []float64

	lamp           r3.Vec
	ambient, gloss float64
}

func newCanvas(d dice, w, h int) *canvas {
	c := &canvas{
		w: w, h: h, colour: make([]rgb, w*h), depth: make([]float64, w*h),
		lamp: r3.Unit(r3.Add(r3.Vec{Y: -0.6, Z: 0.7}, d.vector(0.45))), ambient: d.between(0.3, 0.9), gloss: d.sometimes(0.5, d.between(0, 0.25)),
	}
	for i := range c.depth {
		c.depth[i] = math.Inf(-1)
	}
	return c
}

// restore makes c a copy of other.
func (c *canvas) restore(other *canvas) {
	*c = *other
	c.colour, c.depth = slices.Clone(other.colour), slices.Clone(other.depth)
}

// span returns the pixels from low to high that lie within size.
func span(low, high float64, size int) (from, to int) {
	return max(int(low), 0), min(int(high)+1, size)
}

// shade lights one point of a surface, if nothing is before it.
func (c *canvas) shade(f *frame, x, y int, z float64, normal r3.Vec, surface paint) {
	i := y*c.w + x
	if z < c.depth[i] {
		return
	}
	colour, solid := surface(r3.Scale(1/f.scale, f.along(r3.Sub(r3.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5, Z: z}, f.origin))))
	if !solid {
		return
	}
	lit := max(r3.Dot(normal, c.lamp)/r3.Norm(normal), 0)
	shine := lit * lit * lit * lit
	c.colour[i], c.depth[i] = colour.times(c.ambient+(1.1-c.ambient)*lit).mix(rgb{1, 1, 1}, c.gloss*shine*shine*colour.g), z
}

// ellipsoid draws one whose axes are the frame's.
func (c *canvas) ellipsoid(f *frame, centre, radii r3.Vec, surface paint) {
	at := f.place(centre)
	radii = r3.Scale(f.scale, radii)
	toSphere := func(v r3.Vec) r3.Vec { return r3.Vec{X: v.X / radii.X, Y: v.Y / radii.Y, Z: v.Z / radii.Z} }
	across, down, ray := toSphere(f.along(r3.Vec{X: 1})), toSphere(f.along(r3.Vec{Y: 1})), toSphere(f.along(r3.Vec{Z: 1}))
	wide := r3.Norm(r3.Vec{X: f.x.X * radii.X, Y: f.y.X * radii.Y, Z: f.z.X * radii.Z})
	tall := r3.Norm(r3.Vec{X: f.x.Y * radii.X, Y: f.y.Y * radii.Y, Z: f.z.Y * radii.Z})
	left, right := span(at.X-wide, at.X+wide, c.w)
	top, bottom := span(at.Y-tall, at.Y+tall, c.h)
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			from := r3.Add(r3.Scale(float64(x)+0.5-at.X, across), r3.Scale(float64(y)+0.5-at.Y, down))
			a, b := r3.Norm2(ray), r3.Dot(from, ray)
			if discriminant := b*b - a*(r3.Norm2(from)-1); discriminant > 0 {
				z := (math.Sqrt(discriminant) - b) / a
				on := r3.Add(from, r3.Scale(z, ray))
				c.shade(f, x, y, at.Z+z, r3.Vec{X: r3.Dot(on, across), Y: r3.Dot(on, down), Z: r3.Dot(on, ray)}, surface)
			}
		}
	}
}

// limb draws all that lies within radius of the line between two points.
func (c *canvas) limb(f *frame, from, to r3.Vec, radius float64, surface paint) {
	a, b := f.place(from), f.place(to)
	way := r3.Sub(b, a)
	radius *= f.scale
	left, right := span(min(a.X, b.X)-radius, max(a.X, b.X)+radius, c.w)
	top, bottom := span(min(a.Y, b.Y)-radius, max(a.Y, b.Y)+radius, c.h)
	inverse := 1 / (way.X*way.X + way.Y*way.Y + 1e-9)
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			dx, dy := float64(x)+0.5-a.X, float64(y)+0.5-a.Y
			share := (dx*way.X + dy*way.Y) * inverse
			if share < 0 {
				share = 0
			} else if share > 1 {
				share = 1
			}
			dx, dy = dx-share*way.X, dy-share*way.Y
			if inside := radius*radius - dx*dx - dy*dy; inside > 0 {
				bulge := math.Sqrt(inside)
				c.shade(f, x, y, a.Z+share*way.Z+bulge, r3.Vec{X: dx, Y: dy, Z: bulge}, surface)
			}
		}
	}
}
