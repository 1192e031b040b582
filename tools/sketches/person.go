package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A person is one body and how it moves. Lengths are in metres from the middle of the head.
type person struct {
	face            *face
	shirt, trousers paint
	// skull is the head's width, and build scales the trunk's.
	skull, build, neck float64
	// sleeves is how many of an arm's two parts are clothed.
	sleeves  int
	standing bool

	// view is the frame of someone who faces the camera, which may look down on them.
	view frame
	// now is the pose in the last picture, and rate its change from one picture to the next.
	now, rate pose
}

// A pose is all that moves. Angles are yaw, pitch and roll, in radians.
type pose struct {
	shift, lean  r3.Vec
	chest, gaze  r3.Vec
	hands, knees [2]r3.Vec
}

// after returns p moved on at rate for some pictures.
func (p pose) after(rate pose, pictures float64) pose {
	on := func(v, by r3.Vec) r3.Vec { return r3.Add(v, r3.Scale(pictures, by)) }
	p.shift, p.lean, p.chest, p.gaze = on(p.shift, rate.shift), on(p.lean, rate.lean), on(p.chest, rate.chest), on(p.gaze, rate.gaze)
	for i := range p.hands {
		p.hands[i], p.knees[i] = on(p.hands[i], rate.hands[i]), on(p.knees[i], rate.knees[i])
	}
	return p
}

// newPerson returns someone whose head is at a point of the canvas, at scale pixels a metre, seen from tilt radians above.
func newPerson(d dice, at r3.Vec, scale, tilt float64, doll bool) *person {
	p := &person{
		face: newFace(d, doll), skull: d.between(0.15, 0.175), build: d.between(0.82, 1.2), neck: d.between(0.17, 0.24),
		sleeves: min(d.IntN(6), 2), standing: d.chance(0.4), view: upright(at, scale).turned(0, tilt, d.normal(0.04+0.25*math.Abs(tilt))),
	}
	p.shirt, p.trousers = cloth(d, p.face.skin), cloth(d, d.colour())
	facing := d.normal(0.6)
	if d.chance(0.3) || doll && d.chance(0.6) {
		facing = d.between(-math.Pi, math.Pi)
	}
	p.now.chest = r3.Vec{X: facing, Y: d.normal(0.13), Z: d.normal(0.08)}
	p.now.gaze = r3.Vec{X: facing + d.normal(0.55), Y: d.normal(0.2), Z: d.normal(0.12)}
	p.now.lean = r3.Vec{X: d.normal(0.015), Z: -d.between(0.01, 0.08)}
	if doll {
		p.skull, p.sleeves, p.neck = d.between(0.17, 0.22), 2, d.between(0.2, 0.3)
	}
	for i, side := range []float64{1, -1} {
		hand := r3.Vec{X: 0.24 * side, Y: -0.55, Z: 0.05}
		switch choice := d.Float64(); {
		case choice < 0.07: // at the face, or raised
			hand = r3.Vec{X: d.between(0, 0.3) * side, Y: d.between(0, 0.3), Z: 0.17}
		case choice < 0.4: // a gesture
			hand = r3.Vec{X: d.between(0, 0.45) * side, Y: d.between(-0.3, -0.03), Z: 0.3}
		case choice < 0.6 || !p.standing: // on the lap or a table
			hand = r3.Vec{X: d.between(0, 0.22) * side, Y: d.between(-0.45, -0.25), Z: 0.33}
		}
		p.now.hands[i], p.now.knees[i] = r3.Add(hand, d.vector(0.03)), r3.Vec{X: d.between(-0.05, 0.2) * side, Y: d.between(-0.58, -0.42), Z: 0.42}
		if p.standing {
			p.now.knees[i] = r3.Vec{X: 0.1 * side, Y: -0.92, Z: d.normal(0.09)}
		}
	}
	p.stir(d)
	return p
}

// stir chooses how the person moves. Some keep quite still, and some walk.
func (p *person) stir(d dice) {
	lively := d.sometimes(0.9, d.ratio(0.01, 1))
	p.rate = pose{
		shift: d.vector(0.004 * lively * d.Float64()), lean: d.vector(0.002 * lively), chest: d.vector(0.01 * lively * d.Float64()), gaze: d.vector(0.05 * lively * d.Float64()),
		hands: [2]r3.Vec{d.vector(d.sometimes(0.5, d.ratio(0.001, 0.03))), d.vector(d.sometimes(0.5, d.ratio(0.001, 0.03)))},
	}
	if p.standing && d.chance(0.4) {
		sin, cos := math.Sincos(p.now.chest.X)
		p.rate.shift = r3.Scale(d.between(0.02, 0.13), r3.Vec{X: sin, Z: cos})
		p.rate.knees[0].Z = d.normal(0.03)
		p.rate.knees[1].Z = -p.rate.knees[0].Z
	}
}

// cloth returns a fabric with folds, and perhaps a pattern, a print, an open jacket or a neckline that shows under.
func cloth(d dice, under rgb) paint {
	base, other, seed := d.colour().times(1-d.sometimes(0.15, 0.85)), d.colour(), d.between(0, 60)
	folds, across, down := d.ratio(0.03, 0.3), d.ratio(8, 60), d.ratio(8, 60)
	pattern, printed, jacket := d.sometimes(0.3, d.Float64()), d.sometimes(0.25, d.between(0.05, 0.14)), d.sometimes(0.3, d.between(0.03, 0.1))
	neckline, tie := d.sometimes(0.7, d.between(0.02, 0.14)), d.sometimes(0.4, 0.025)
	return func(p r3.Vec) (rgb, bool) {
		c, x := base, math.Abs(p.X)
		figured := 0.5 + 3*grain(across*(p.X+p.Z/2)+seed, down*p.Y)
		switch front := p.Z > 0 && p.Y > -0.5; {
		case front && p.Y > 0.04-neckline+12*x*x:
			return under, true
		case front && x < jacket+0.1*p.Y && x > tie:
			c = other
		case front && spot(x, p.Y+0.2, printed+1e-3, printed+1e-3) > 0.5:
			c = c.mix(other, figured)
		default:
			c = c.mix(other, pattern*min(figured, 1))
		}
		return c.times(1 + folds*grain(22*(p.X+p.Z)+9*p.Y+seed, 9*p.Y)), true
	}
}

// draw puts the person on the canvas in a pose.
func (p *person) draw(c *canvas, now pose, e expression) {
	view := p.view
	view.origin = view.place(now.shift)
	head, body := view.turned(now.gaze.X, now.gaze.Y, now.gaze.Z), view.turned(now.chest.X, now.chest.Y, now.chest.Z)
	head.scale *= p.skull
	p.face.draw(c, &head, e)

	// The body's frame starts between the shoulders.
	body.origin = body.place(r3.Add(now.lean, r3.Vec{Y: -p.neck}))
	skin, neck := plain(p.face.skin), plain(p.face.skin.times(0.8))
	if p.face.scarf {
		neck = plain(p.face.hat)
	}
	c.limb(&body, r3.Vec{}, r3.Vec{X: -now.lean.X, Y: p.neck - 0.06, Z: -now.lean.Z - 0.02}, 0.05*p.build, neck)
	c.ellipsoid(&body, r3.Vec{Y: -0.06}, r3.Vec{X: 0.21 * p.build, Y: 0.11, Z: 0.1}, p.shirt)
	for i, side := range []float64{1, -1} {
		c.limb(&body, r3.Vec{X: 0.065 * side * p.build, Y: -0.12}, r3.Vec{X: 0.055 * side * p.build, Y: -0.44}, 0.115*p.build, p.shirt)
		knee := now.knees[i]
		c.limb(&body, r3.Vec{X: 0.085 * side, Y: -0.54}, knee, 0.08, p.trousers)
		c.limb(&body, knee, r3.Add(knee, r3.Vec{Y: -0.42, Z: -0.04}), 0.055, p.trousers)

		shoulder, hand := r3.Vec{X: 0.18 * side * p.build, Y: -0.045}, now.hands[i]
		elbow := r3.Vec{X: shoulder.X + 0.04*side + 0.15*hand.X, Y: -0.26 + 0.12*hand.Y, Z: 0.3 * hand.Z}
		arm := [...]paint{skin, skin, p.shirt, p.shirt}
		c.limb(&body, shoulder, elbow, 0.05*p.build, arm[p.sleeves+1])
		c.limb(&body, elbow, hand, 0.038, arm[p.sleeves])
		p.drawHand(c, &body, hand, r3.Unit(r3.Sub(hand, elbow)), skin)
	}
}

// drawHand draws one that points some way from the wrist.
func (p *person) drawHand(c *canvas, body *frame, wrist, way r3.Vec, skin paint) {
	palm := r3.Add(wrist, r3.Scale(0.05, way))
	c.limb(body, wrist, palm, 0.043, skin)
	if p.face.doll {
		return
	}
	for finger := range 5 {
		seed := p.face.seed + 3*float64(finger)
		splay := r3.Vec{X: grain(seed, 1), Y: grain(seed, 5), Z: grain(seed, 9)}
		c.limb(body, r3.Add(palm, r3.Scale(0.03, splay)), r3.Add(palm, r3.Scale(0.08, r3.Add(way, splay))), 0.011, plain(p.face.skin.times(1+0.15*splay.X)))
	}
}
