package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/vision/head"
	"talkerd/internal/vision/lips"
	"talkerd/picture"
)

// faceExample is what the mouth reader is given, and what it should find.
type faceExample struct {
	// Patch is in 24ths.
	Patch [len(lips.Patch{})]int8
	// Talking is 1 or 0, and Before and After say how open the mouth is in the two pictures.
	Talking, Before, After float32
}

// drawFace films one head twice, a tenth of a second apart. Talkers and listeners differ only in how their mouths move.
func drawFace(d dice, out *faceExample) {
	doll, size := d.chance(0.15), d.ratio(11, 52)
	if doll {
		size = d.ratio(7, 22)
	}
	side := 1 + int(50/size) // canvas pixels in one of the picture's
	pixels := 2 * int(size+1)
	set, shot := newCanvas(d, pixels*side, pixels*side), new(canvas)
	set.clutter(d, d.IntN(12))
	middle := float64(pixels) / 2
	p := newPerson(d, r3.Scale(float64(side), r3.Vec{X: middle, Y: 0.8 * middle}), float64(side)*size/head.Metres, d.between(-0.1, 0.35), doll)
	if d.chance(0.6) { // most examples should show a mouth
		p.now.gaze.X = d.normal(0.8)
	}
	// A head moves most in the middle of a nod or a turn.
	p.rate.gaze = d.vector(d.ratio(0.002, 0.07))
	p.rate.shift = r3.Scale(min(1, 0.04/(r3.Norm(p.rate.shift)+1e-9)), p.rate.shift)

	talking := d.chance(0.5)
	expressions, camera := express(d, talking), newSensor(d)
	camera.noise *= 0.7
	var pictures [2]*picture.Picture
	for i := range pictures {
		shot.restore(set)
		p.draw(shot, p.now.after(p.rate, float64(i)), expressions[i])
		pictures[i] = picture.New(0, 16.0/9)
		camera.expose(d, pictures[i], shot, side)
	}

	// The tracker's box and shift are only so good.
	x, y, found := middle+d.normal(0.08*size), 0.8*middle+d.normal(0.08*size), size*math.Exp(d.normal(0.12))
	shift := r3.Scale(1/float64(side), r3.Sub(p.view.place(p.rate.shift), p.view.origin))
	var patch lips.Patch
	aligner.Align(&patch, pictures[0], pictures[1], head.Head{X: x / 2, Y: y / 2, Size: found / 2}.Box(16.0/9), float32(shift.X+d.normal(0.4)), float32(shift.Y+d.normal(0.4)))
	for i, v := range patch {
		out.Patch[i] = int8(min(max(math.Round(24*float64(v)), -127), 127))
	}
	if out.Before, out.After = float32(expressions[0].open), float32(expressions[1].open); talking {
		out.Talking = 1
	}
}

var aligner = lips.NewAligner()

// express returns a face's expression in two pictures. Anyone may blink, glance, frown and smile.
func express(d dice, talking bool) (e [2]expression) {
	rest := expression{open: d.sometimes(0.3, d.between(0, 0.6)), spread: d.normal(0.4) + d.sometimes(0.2, 1), glance: d.normal(0.02)}
	vigour := d.between(0.35, 1)
	for i := range e {
		e[i] = expression{
			open: max(rest.open+d.normal(0.015), 0), spread: rest.spread + d.normal(0.02),
			blink: d.sometimes(0.1, d.Float64()), glance: rest.glance + d.sometimes(0.15, d.normal(0.03)), frown: d.sometimes(0.1, d.normal(0.015)),
		}
		if talking {
			e[i].open, e[i].spread = vigour*max(d.between(-0.2, 1.2), 0), rest.spread/2+d.normal(0.3*vigour)
		}
	}
	return e
}
