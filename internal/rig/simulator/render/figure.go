package render

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator/noise"
	"talkerd/picture"
)

// Figure is one person at one moment.
type Figure struct {
	// Look chooses skin and hair, and Dress the clothes.
	Look, Dress uint64
	// Place is the point of the floor under the hips.
	Place r2.Vec
	// Mouth is the point in the head from which the voice comes.
	Mouth r3.Vec
	// Facing and Gaze are the azimuths of the chest and of the face, in degrees.
	Facing, Gaze float64
	// Nod lowers the face, in radians.
	Nod float64
	// Seated runs from 0, standing, to 1. Jaw runs from 0, shut, to 1.
	Seated, Jaw float64
	// Hands holds each hand's way from its shoulder, in metres forwards, outwards and up.
	Hands [2]r3.Vec
	// Stride is how far the left foot is ahead of the hips, and the right one behind, in metres.
	Stride float64
}

// The body's measures, in metres.
const (
	headRadius     = 0.098
	crown          = 0.19 // above the mouth
	shoulderDrop   = 0.17 // below the mouth
	shoulderSpread = 0.19 // from the spine
	hipDrop        = 0.60 // below the mouth
	boxHalfWidth   = 0.35 // the elbows' room
	lapHeight      = 0.55 // where a seated body's box ends
)

// Box frames a figure from the crown to the feet, or to the lap if it sits.
// It has no area if most of that is out of the picture.
func (l Lens) Box(f Figure) picture.Box {
	box := picture.Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, z := range []float64{f.Mouth.Z + crown, f.Seated * lapHeight} {
		p := l.pixel(r3.Vec{X: f.Mouth.X, Y: f.Mouth.Y, Z: z})
		if p.Z < nearest {
			return picture.Box{}
		}
		half := boxHalfWidth * l.focal / p.Z
		box = picture.Box{
			min(box[0], (p.X-half)/picture.Width), min(box[1], p.Y/picture.Height),
			max(box[2], (p.X+half)/picture.Width), max(box[3], p.Y/picture.Height),
		}
	}
	seen := box.Intersect(picture.Box{0, 0, 1, 1})
	if seen.Area() < box.Area()/3 {
		return picture.Box{}
	}
	return seen
}

// axes are the unit vectors of a body or a head.
type axes struct{ forward, left, up r3.Vec }

func newAxes(azimuth, nod float64) axes {
	heading := floor.Heading(azimuth)
	sin, cos := math.Sincos(nod)
	forward, left := r3.Vec{X: cos * heading.X, Y: cos * heading.Y, Z: -sin}, r3.Vec{X: -heading.Y, Y: heading.X}
	return axes{forward, left, r3.Cross(forward, left)}
}

// from returns the point that lies forwards, to the left and up from origin.
func (a axes) from(origin r3.Vec, forward, left, up float64) r3.Vec {
	return r3.Add(r3.Add(origin, r3.Scale(forward, a.forward)), r3.Add(r3.Scale(left, a.left), r3.Scale(up, a.up)))
}

func (a axes) local(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(v, a.forward), Y: r3.Dot(v, a.left), Z: r3.Dot(v, a.up)}
}

// A limb is all that lies within radius of the line from a to b.
type limb struct {
	a, b   r3.Vec
	radius float64
	// paint returns the colour where the surface has a given normal, a share of the way from a to b.
	paint func(normal r3.Vec, share float64) colour
}

// limbs appends the parts of the body.
func (f Figure) limbs(dst []limb) []limb {
	body := newAxes(f.Facing, 0)
	skin := rgb(232, 184, 156).mix(rgb(96, 62, 46), (1+noise.Hash(f.Look, 0, 0))/2)
	bare := func(r3.Vec, float64) colour { return skin }
	shirt, trousers := cloth(randomDye(f.Dress, 0), f.Dress, body), cloth(randomDye(f.Dress, 1).times(0.42), f.Dress+1, body)

	neck := body.from(f.Mouth, -0.03, 0, -shoulderDrop)
	hips := r3.Vec{X: f.Place.X, Y: f.Place.Y, Z: f.Mouth.Z - hipDrop}
	for i, side := range []float64{1, -1} {
		hip, step := body.from(hips, 0, 0.09*side, 0), f.Stride*side
		knee := body.from(hip, noise.Mix(0.03+step/2, 0.4, f.Seated), 0, -hips.Z*noise.Mix(0.48, 0.1, f.Seated))
		foot := body.from(hip, noise.Mix(step, 0.4, f.Seated), 0, 0.06-hips.Z)
		shoulder, reach := body.from(neck, 0, shoulderSpread*side, 0), f.Hands[i]
		hand := body.from(shoulder, reach.X, reach.Y*side, reach.Z)
		elbow := body.from(shoulder, 0.25*reach.X, (0.05+0.4*reach.Y)*side, -0.22+0.12*reach.Z)
		dst = append(dst,
			limb{hip, knee, 0.08, trousers}, limb{knee, foot, 0.06, trousers},
			limb{body.from(neck, 0, 0.08*side, -0.07), body.from(hips, 0, 0.06*side, 0.1), 0.12, shirt},
			limb{shoulder, elbow, 0.052, shirt}, limb{elbow, hand, 0.04, shirt}, limb{hand, hand, 0.052, bare})
	}
	head := newAxes(f.Gaze, f.Nod)
	chin := head.from(f.Mouth, -0.01, 0, 0.045-0.012*f.Jaw)
	return append(dst,
		limb{neck, chin, 0.048, bare},
		limb{chin, head.from(f.Mouth, -0.01, 0, crown-headRadius), headRadius, f.face(head, skin)})
}

// cloth returns the paint of a patterned fabric that turns with the body.
func cloth(dyed colour, seed uint64, body axes) func(r3.Vec, float64) colour {
	return func(normal r3.Vec, share float64) colour {
		n := body.local(normal)
		return dyed.times(1 + 0.2*noise.Plane(seed, 2.2*n.Y+1.5*n.X, 6*share+2*n.Z))
	}
}

// face returns the paint of a head with hair, eyes and a mouth.
func (f Figure) face(head axes, skin colour) func(r3.Vec, float64) colour {
	hair := rgb(28, 24, 22).mix(rgb(130, 104, 70), max(noise.Hash(f.Look, 1, 0), 0))
	dark := rgb(52, 22, 24)
	return func(normal r3.Vec, share float64) colour {
		n := head.local(normal)
		height := n.Z + 0.5*share // from -1 at the chin to 1.5 at the crown
		spot := func(y, z, width, tall float64) float64 {
			return noise.Ease(1.5 - math.Hypot(y/width, (height-z)/tall))
		}
		c := skin
		if n.X > 0 {
			c = c.mix(dark, spot(math.Abs(n.Y)-0.38, 0.4, 0.18, 0.12)).mix(dark, spot(n.Y, -0.42, 0.36, 0.05+0.2*f.Jaw))
		}
		return c.mix(hair, noise.Ease(4*(height-0.9*n.X-0.1)))
	}
}
