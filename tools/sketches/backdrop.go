package main

import (
	"image/color"
	"math"

	"talkerd/picture"
)

// clutter covers the canvas with a wall and things before it, of every size: a dead-leaves model (Lee, Mumford and Huang 2001).
func (c *canvas) clutter(d dice, things int) {
	size := float64(c.w)
	c.patch(d, size/2, size/2, 3*size, 3*size, math.Inf(-1))
	for i := range things {
		reach := size * d.ratio(0.008, 0.1+0.5/float64(1+i/3))
		c.patch(d, d.between(0, size), d.between(0, float64(c.h)), reach*d.ratio(0.15, 2), reach*d.ratio(0.15, 2), math.Inf(-1))
	}
}

// patch draws a flat rectangle or ellipse round a point, at some depth. It is shaded, and may be grainy, striped or lettered.
func (c *canvas) patch(d dice, atX, atY, wide, tall, depth float64) {
	base, other, round := d.colour(), d.colour(), d.chance(0.25)
	sin, cos := math.Sincos(d.sometimes(0.4, d.normal(0.5)))
	across, down, seed := d.ratio(0.01, 0.5), d.ratio(0.01, 0.5), d.between(0, 60)
	grainy, figured, slope := d.ratio(0.01, 0.2), d.sometimes(0.25, d.Float64()), d.normal(0.2)
	reachX, reachY := math.Abs(wide*cos)+math.Abs(tall*sin), math.Abs(wide*sin)+math.Abs(tall*cos)
	left, right := span(atX-reachX, atX+reachX, c.w)
	top, bottom := span(atY-reachY, atY+reachY, c.h)
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			dx, dy := float64(x)-atX, float64(y)-atY
			dx, dy = cos*dx+sin*dy, cos*dy-sin*dx
			u, v, i := dx/wide, dy/tall, y*c.w+x
			if u*u > 1 || v*v > 1 || round && u*u+v*v > 1 || depth < c.depth[i] {
				continue
			}
			g := grain(across*dx+seed, down*dy+seed)
			c.colour[i], c.depth[i] = base.mix(other, figured*4*g).times(1+grainy*g+slope*(u+v)/2), depth
		}
	}
}

// A screen is a rectangle of changing blotches, among which chance makes some that look like heads.
type screen struct {
	x, y, wide, fineness, pan, seed float64
	colours                         [3]rgb
}

func newScreen(d dice) screen {
	s := screen{
		x: d.between(0, picture.Width), y: d.between(0, 0.6*picture.Height), wide: d.ratio(12, 70),
		fineness: d.ratio(0.04, 0.3), pan: d.sometimes(0.8, d.ratio(0.2, 3)), seed: d.between(0, 60),
	}
	for i := range s.colours {
		s.colours[i] = d.colour().mix(rgb{d.Float64(), d.Float64(), d.Float64()}, d.Float64())
	}
	return s
}

// draw shows the screen as it was some pictures ago.
func (s screen) draw(c *canvas, age float64) {
	left, right := span(s.x-s.wide, s.x+s.wide, c.w)
	top, bottom := span(s.y-0.6*s.wide, s.y+0.6*s.wide, c.h)
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			u, v := s.fineness*(float64(x)+s.pan*age)+s.seed, s.fineness*float64(y)
			if i := y*c.w + x; math.IsInf(c.depth[i], -1) {
				c.colour[i] = s.colours[0].mix(s.colours[1], 0.5+grain(0.7*u, 0.7*v+9)).mix(s.colours[2], grain(0.7*u, 0.7*v+21)).times(1 + 0.7*grain(u, v))
			}
		}
	}
}

// A sensor is how a camera turns the canvas into bytes.
type sensor struct {
	gain                     rgb
	black, saturation, noise float64
}

func newSensor(d dice) sensor {
	cast := d.ratio(0.01, 0.13)
	return sensor{
		gain:  rgb{1 + d.normal(cast), 1, 1 + d.normal(1.3*cast)}.times(min(d.ratio(0.6, 2), d.between(1, 1.4))),
		black: d.normal(0.04), saturation: d.sometimes(0.95, d.between(0.55, 1.35)), noise: d.ratio(0.2, 3.5),
	}
}

// expose averages squares of side pixels of the canvas into the top left of p.
func (s sensor) expose(d dice, p *picture.Picture, c *canvas, side int) {
	level := func(v float64) uint8 { return uint8(min(max(int(v+0.5), 0), 255)) }
	for y := range c.h / side {
		for x := range c.w / side {
			var sum rgb
			for i := range side * side {
				one := c.colour[(y*side+i/side)*c.w+x*side+i%side]
				sum = rgb{sum.r + one.r, sum.g + one.g, sum.b + one.b}
			}
			sum = sum.times(255 / float64(side*side))
			offset := 255*s.black + d.normal(s.noise)
			luma, cb, cr := color.RGBToYCbCr(level(sum.r*s.gain.r+offset), level(sum.g*s.gain.g+offset), level(sum.b*s.gain.b+offset))
			p.Image.Y[p.Image.YOffset(x, y)] = luma
			if i := p.Image.COffset(x, y); x%2 == 0 && y%2 == 0 {
				p.Image.Cb[i], p.Image.Cr[i] = level(128+s.saturation*(float64(cb)-128)), level(128+s.saturation*(float64(cr)-128))
			}
		}
	}
}
