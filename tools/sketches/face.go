package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A face is how one head looks. Lengths are in widths of the skull, from the middle of the head.
type face struct {
	// doll says that the head is a painted ball, as in simulated rooms.
	doll                  bool
	skin, hair, lips, hat rgb
	seed                  float64
	// tall, deep and jaw are the proportions of the head, and nose and ears the sizes of those.
	tall, deep, jaw, nose, ears float64
	// volume is how far the hair stands off, length how far it hangs, and fringe the height of the hairline.
	volume, length, fringe, parting, strands float64
	bald, cap, scarf                         bool
	// beard, brows, sockets, glasses and teeth say how much each shows, from 0 to 1.
	beard, brows, sockets, glasses, teeth       float64
	eyeRow, eyeSpread, eyeSize                  float64
	mouthRow, mouthWidth, lipHeight, widestGape float64
}

// An expression is what changes from picture to picture.
type expression struct {
	// open runs from 0, shut, to about 1 in a loud vowel. spread widens the mouth, and purses it if negative.
	open, spread float64
	// blink runs from 0 to 1, and glance and frown move the eyes and the brows.
	blink, glance, frown float64
}

func newFace(d dice, doll bool) *face {
	f := &face{
		doll: doll, skin: d.skin(), hat: d.colour(), seed: d.between(0, 60),
		tall: d.between(0.92, 1.1), deep: d.between(0.92, 1.05), jaw: d.between(0.36, 0.45), nose: d.between(0.75, 1.25), ears: d.between(0.7, 1.2),
		volume: d.ratio(0.02, 0.17), length: d.sometimes(0.4, d.between(0.1, 1)), fringe: d.between(0.16, 0.52), parting: d.normal(0.25), strands: d.ratio(0.08, 0.45),
		bald: d.chance(0.08), cap: d.chance(0.1), scarf: d.chance(0.05),
		beard: d.sometimes(0.25, d.Float64()), brows: d.between(0.2, 1), sockets: d.between(0.05, 0.5), glasses: d.sometimes(0.25, d.between(0.3, 1)), teeth: d.between(-0.4, 1),
		eyeRow: d.between(-0.03, 0.07), eyeSpread: d.between(0.18, 0.23), eyeSize: d.between(0.8, 1.2),
		mouthRow: d.between(-0.44, -0.35), mouthWidth: d.between(0.13, 0.19), lipHeight: d.between(0.025, 0.06), widestGape: d.between(0.07, 0.14),
	}
	f.hair = rgb{0.05, 0.045, 0.045}.mix(rgb{0.42, 0.27, 0.15}, d.between(-0.6, 1))
	switch d.IntN(10) {
	case 0, 1:
		f.hair = rgb{0.5, 0.36, 0.2}.mix(rgb{0.92, 0.8, 0.6}, d.Float64())
	case 2:
		f.hair = rgb{1, 0.98, 0.95}.times(d.between(0.3, 0.9))
	}
	if f.scarf {
		f.hair, f.length, f.bald, f.beard = f.hat, 0.6, false, 0
	}
	f.lips = f.skin.mix(rgb{0.6, 0.15, 0.18}, d.ratio(0.1, 0.7)).times(d.between(0.7, 0.95))
	if doll {
		f.tall, f.eyeRow, f.eyeSize, f.mouthRow = d.between(0.75, 0.98), d.between(0, 0.14), d.between(0.8, 1.6), d.between(-0.42, -0.24)
		f.beard, f.sockets, f.glasses, f.teeth, f.brows, f.lipHeight, f.widestGape = 0, 0, 0, 0, 0, 0.01, d.between(0.1, 0.26)
		f.bald, f.strands = false, d.between(0, 0.1)
	}
	return f
}

// spot is 1 within an ellipse round the origin, and fades to 0 across its edge.
func spot(x, y, wide, tall float64) float64 {
	if off := x*x/(wide*wide) + y*y/(tall*tall); off < 1.5 {
		return min(1.5-off, 1)
	}
	return 0
}

// hairy says how far p lies within the hair; it is negative on the face and neck.
func (f *face) hairy(p r3.Vec) float64 {
	ragged := 0.05 * grain(7*p.X+f.seed, 5*p.Z)
	front := p.Y - f.fringe + f.parting*p.X + 0.7*p.X*p.X + ragged
	return max(front, min(0.1+0.25*f.length-p.Z+0.4*min(p.Y, 0), p.Y+0.35+f.length)+ragged)
}

func (f *face) hairAt(p r3.Vec) rgb {
	return f.hair.times(1 + f.strands*(grain(14*p.X+9*p.Z+f.seed, 2.5*p.Y)+grain(4*p.X-3*p.Z, 3*p.Y+f.seed)))
}

// skinAt paints the head itself.
func (f *face) skinAt(p r3.Vec, e expression) rgb {
	c := f.skin.times(1 + 0.4*f.strands*f.sockets*grain(7*p.X+f.seed, 7*p.Y+4*p.Z))
	if p.Z > 0 {
		c = f.eyes(f.mouth(c, p, e), p, e)
	}
	if f.bald && p.Y > 0.2 {
		return c
	}
	return c.mix(f.hairAt(p), 0.5+12*f.hairy(p))
}

func (f *face) eyes(c rgb, p r3.Vec, e expression) rgb {
	x, y, dark := math.Abs(p.X)-f.eyeSpread, p.Y-f.eyeRow, rgb{0.08, 0.05, 0.05}
	if math.Abs(y) > 0.22 {
		return c
	}
	c = c.times(1 - f.sockets*spot(x, y-0.01, 0.15, 0.1))
	c = c.mix(f.hair.times(0.7), f.brows*spot(x, y-0.12+e.frown+1.5*x*x, 0.13, 0.028))
	lid := f.eyeSize * (0.035 - 0.025*e.blink)
	if f.doll {
		return c.mix(dark, spot(x, y, 0.06*f.eyeSize, 1.3*lid))
	}
	eye := f.skin.mix(rgb{0.8, 0.8, 0.8}, 0.4).mix(dark, max(spot(x-math.Copysign(1, p.X)*e.glance, y, 0.045, 0.05), 0.3+y/lid))
	c = c.mix(eye, spot(x, y, 0.09*f.eyeSize, lid))
	return c.mix(dark, f.glasses*(spot(x, y, 0.19, 0.125)-0.85*spot(x, y, 0.155, 0.09)))
}

func (f *face) mouth(c rgb, p r3.Vec, e expression) rgb {
	if p.Y > -0.1 {
		return c
	}
	gape, width := f.widestGape*e.open/2, f.mouthWidth*(1+0.25*e.spread)
	y := p.Y - f.mouthRow + 0.7*gape - e.spread*p.X*p.X
	c = c.mix(f.hairAt(p), f.beard*min(12*(f.mouthRow+0.14-p.Y+0.5*p.X*p.X), 1))
	// Shadows lie under the nose and the lower lip, and in the folds beside the mouth.
	folds := (0.5 + max(e.spread, 0)) * spot(math.Abs(p.X)-width-0.05+0.4*y, y-0.07, 0.03, 0.13)
	c = c.times(1 - f.sockets*(1.3*spot(p.X, p.Y-f.mouthRow-0.17, 0.11, 0.035)+0.6*spot(p.X, y+gape+f.lipHeight+0.04, 0.12, 0.035)+0.5*folds))
	c = c.mix(f.lips, spot(p.X, y, 1.1*width, gape+f.lipHeight))
	inside := rgb{0.16, 0.05, 0.06}.mix(f.skin.mix(rgb{0.9, 0.88, 0.82}, 0.6), f.teeth*min(60*(y-gape+0.045), 1)*min(40*gape, 1))
	return c.mix(inside, spot(p.X, y, width, gape+0.008))
}

// draw puts the head on the canvas.
func (f *face) draw(c *canvas, at *frame, e expression) {
	skin := func(p r3.Vec) (rgb, bool) { return f.skinAt(p, e), true }
	if f.doll {
		c.ellipsoid(at, r3.Vec{}, r3.Vec{X: 0.5, Y: 0.7 * f.tall, Z: 0.5}, skin)
		return
	}
	if !f.bald {
		hair := func(p r3.Vec) (rgb, bool) { return f.hairAt(p), f.hairy(p) > 0 }
		c.ellipsoid(at, r3.Vec{Y: 0.14, Z: -0.05}, r3.Vec{X: 0.5 + f.volume, Y: 0.53*f.tall + f.volume, Z: 0.58*f.deep + f.volume}, hair)
		for _, side := range []float64{-1, 1} {
			if f.length > 0 {
				c.ellipsoid(at, r3.Vec{X: 0.25 * side, Y: -0.7 * f.length, Z: -0.15}, r3.Vec{X: 0.3 + f.volume, Y: 0.45 + 0.7*f.length, Z: 0.45}, hair)
			}
		}
	}
	if f.cap {
		c.ellipsoid(at, r3.Vec{Y: 0.25}, r3.Vec{X: 0.55 + f.volume, Y: 0.52 + f.volume, Z: 0.64 + f.volume}, func(p r3.Vec) (rgb, bool) { return f.hat, p.Y > 0.15+0.2*p.Z })
		c.ellipsoid(at, r3.Vec{Y: 0.3, Z: 0.5}, r3.Vec{X: 0.45, Y: 0.05, Z: 0.45}, plain(f.hat))
	}
	drop := 0.35 * f.widestGape * e.open
	c.ellipsoid(at, r3.Vec{Y: 0.14, Z: -0.05}, r3.Vec{X: 0.5, Y: 0.53 * f.tall, Z: 0.58 * f.deep}, skin)
	c.ellipsoid(at, r3.Vec{Y: -0.17 - drop/2, Z: 0.12}, r3.Vec{X: f.jaw, Y: 0.48*f.tall + drop, Z: 0.43}, skin)
	c.ellipsoid(at, r3.Vec{Y: -0.5*f.tall - 2*drop, Z: 0.28}, r3.Vec{X: 0.2, Y: 0.19, Z: 0.2}, skin)
	c.ellipsoid(at, r3.Vec{Y: f.mouthRow + 0.29, Z: 0.52}, r3.Scale(f.nose, r3.Vec{X: 0.085, Y: 0.13, Z: 0.13}), skin)
	for _, side := range []float64{-1, 1} {
		c.ellipsoid(at, r3.Vec{X: 0.49 * side, Y: -0.06, Z: -0.06}, r3.Scale(f.ears, r3.Vec{X: 0.07, Y: 0.15, Z: 0.1}), plain(f.skin.times(0.9)))
	}
}
