package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/vision/change"
	"talkerd/internal/vision/head"
	"talkerd/picture"
)

// mostPeople is how many a room holds.
const mostPeople = 10

// roomExample is what the head detector is given, and what it should find.
type roomExample struct {
	// Planes are the brightness, the two of colour, and the recent change.
	Planes [4][change.Width * change.Height]uint8
	// Heads holds each one's column, row and size in cells, 1 if they stand, and the share of the head that shows. The size of the rest is 0.
	Heads [mostPeople][5]float32
}

// drawRoom films some people for a second.
func drawRoom(d dice, out *roomExample) {
	set, shot := newCanvas(d, picture.Width, picture.Height), new(canvas)
	set.clutter(d, int(d.ratio(4, 150)))
	people := gather(d, set)
	camera, watcher, recent := newSensor(d), change.NewWatcher(), head.NewTrail()
	television, on := newScreen(d), d.chance(0.4)
	var view *change.View
	for _, age := range []float64{8, 4, 2, 1, 0} {
		shot.restore(set)
		if on {
			television.draw(shot, age)
		}
		for _, p := range people {
			p.draw(shot, p.now.after(p.rate, -age), expression{open: d.sometimes(0.3, d.Float64())})
		}
		pic := picture.New(1-age/10, 16.0/9)
		camera.expose(d, pic, shot, 1)
		view = watcher.Look(pic)
		recent.Add(view)
	}
	for i, luma := range view.Luma.V {
		out.Planes[0][i], out.Planes[1][i], out.Planes[2][i], out.Planes[3][i] = uint8(luma+0.5), view.Image.Cb[i], view.Image.Cr[i], uint8(255*recent.V[i])
	}
	for i, p := range people {
		at := p.view.origin
		out.Heads[i] = [5]float32{float32(at.X / 2), float32(at.Y / 2), float32(head.Metres * p.view.scale / 2), 0, float32(p.showing(shot))}
		if p.standing {
			out.Heads[i][3] = 1
		}
	}
}

// gather places the people, of whom the nearer are lower and larger, and draws the furniture before them.
func gather(d dice, set *canvas) (people []*person) {
	size, doll := d.ratio(8, 75), d.chance(0.25)
	if doll {
		size = d.ratio(6, 20)
	}
	tilt, row := d.between(-0.1, 0.3+4/size), d.between(0.08, 0.55)*picture.Height
	for range min(1+d.IntN(int(2+150/size)), mostPeople) {
		near := d.normal(0.12 + 2/size)
		scale := max(size*math.Exp(near), 5) / head.Metres
		at := r3.Vec{X: d.between(0, picture.Width), Y: row + 150*near*tilt + d.normal(0.13*scale), Z: 3000 * near}
		crowds := func(other *person) bool {
			return math.Hypot(other.view.origin.X-at.X, other.view.origin.Y-at.Y) < 0.16*scale
		}
		if slices.ContainsFunc(people, crowds) {
			continue
		}
		p := newPerson(d, at, scale, tilt+d.normal(0.05), doll)
		if people = append(people, p); !p.standing && d.chance(0.45) {
			tall := d.between(0.15, 0.5) * scale
			set.patch(d, at.X+d.normal(0.2*scale), at.Y+d.between(0.42, 0.62)*scale+tall, d.between(0.4, 1.5)*scale, tall, at.Z+d.between(0.15, 0.5)*scale)
		}
	}
	return people
}

// showing returns the share of the head that is in the picture and behind nobody else.
func (p *person) showing(c *canvas) (share float64) {
	const side = 4
	at, step := p.view.origin, p.skull*p.view.scale/side
	for i := range side * side {
		x, y := int(at.X+step*(float64(i%side)-1.5)), int(at.Y+step*(float64(i/side)-1.5))
		if x >= 0 && y >= 0 && x < c.w && y < c.h && c.depth[y*c.w+x] < at.Z+0.3*p.view.scale {
			share += 1.0 / (side * side)
		}
	}
	return share
}
