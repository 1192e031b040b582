package render

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/picture"
)

const (
	pixels = picture.Width * picture.Height
	// Aspect is the width of the camera's frame over its height.
	Aspect = float64(picture.Width) / picture.Height
)

// lamp points to where the light comes from.
var lamp = r3.Unit(r3.Vec{X: 0.3, Y: -0.5, Z: 0.8})

// Shot is what may differ from one picture to the next.
type Shot struct {
	// T is the time in seconds, which drives the screen.
	T       float64
	Figures []Figure
	// Light is the room's lighting, 1 being normal. The screen has its own.
	Light float64
	// Shift moves the whole picture, in pixels.
	Shift r2.Vec
}

// Camera takes pictures of one set.
type Camera struct {
	lens Lens
	seed uint64
	rng  *rand.Rand

	backdrop, canvas []point
	screen           map[int]r2.Vec // the pixels that show it, and where on it they are
	grain            []float32      // sensor noise, read from a new offset for each row
	limbs            []limb
}

type point struct {
	colour
	depth float32
}

// NewCamera returns a camera on set whose sensor adds noise of the given
// standard deviation in grey levels.
func NewCamera(lens Lens, set Set, sensorNoise float64) *Camera {
	c := &Camera{
		lens: lens, seed: set.Seed, rng: rand.New(rand.NewPCG(set.Seed, 0)),
		backdrop: make([]point, pixels), canvas: make([]point, pixels), screen: map[int]r2.Vec{}, grain: make([]float32, pixels),
	}
	for i := range c.backdrop {
		// Two rays a pixel smooth the edges.
		x, y := float64(i%picture.Width), float64(i/picture.Width)
		a, b := set.cast(lens.position, lens.ray(x+0.25, y+0.25)), set.cast(lens.position, lens.ray(x+0.75, y+0.75))
		c.backdrop[i] = point{a.colour.mix(b.colour, 0.5), float32(min(a.depth, b.depth))}
		if a.onScreen {
			c.screen[i] = a.at
		}
		c.grain[i] = float32(sensorNoise * c.rng.NormFloat64())
	}
	return c
}

// Take draws a shot into dst.
func (c *Camera) Take(dst *picture.Picture, shot Shot) {
	copy(c.canvas, c.backdrop)
	for i, at := range c.screen {
		c.canvas[i].colour = programme(c.seed, at, shot.T).times(1 / shot.Light)
	}
	c.limbs = c.limbs[:0]
	for _, f := range shot.Figures {
		c.limbs = f.limbs(c.limbs)
	}
	// Far limbs go first, so that the soft edges of near ones blend with them.
	slices.SortStableFunc(c.limbs, func(p, q limb) int {
		return cmp.Compare(r3.Dot(r3.Add(q.a, q.b), c.lens.forward), r3.Dot(r3.Add(p.a, p.b), c.lens.forward))
	})
	for _, l := range c.limbs {
		c.draw(l)
	}
	c.expose(dst, shot)
}

// draw shades a limb wherever nothing is in front of it.
func (c *Camera) draw(l limb) {
	a, b := c.lens.pixel(l.a), c.lens.pixel(l.b)
	if min(a.Z, b.Z) < nearest {
		return
	}
	radius := l.radius * c.lens.focal * 2 / (a.Z + b.Z)
	way := r3.Sub(b, a)
	length2 := way.X*way.X + way.Y*way.Y + 1e-9
	toLens := r3.Unit(r3.Sub(c.lens.position, l.a))
	right := r3.Unit(r3.Cross(toLens, c.lens.down))
	down := r3.Cross(right, toLens)

	for y := max(int(min(a.Y, b.Y)-radius-1), 0); y < min(int(max(a.Y, b.Y)+radius+2), picture.Height); y++ {
		for x := max(int(min(a.X, b.X)-radius-1), 0); x < min(int(max(a.X, b.X)+radius+2), picture.Width); x++ {
			dx, dy := float64(x)+0.5-a.X, float64(y)+0.5-a.Y
			share := min(max((dx*way.X+dy*way.Y)/length2, 0), 1)
			dx, dy = (dx-share*way.X)/radius, (dy-share*way.Y)/radius
			off := math.Sqrt(dx*dx + dy*dy)
			cover := min((1-off)*radius+0.5, 1)
			if cover <= 0 {
				continue
			}
			bulge := math.Sqrt(max(1-off*off, 0))
			p, depth := &c.canvas[y*picture.Width+x], float32(a.Z+share*way.Z-bulge*l.radius)
			if depth > p.depth {
				continue
			}
			normal := r3.Add(r3.Scale(bulge, toLens), r3.Add(r3.Scale(dx, right), r3.Scale(dy, down)))
			p.colour = p.mix(l.paint(normal, share).times(0.8+0.25*r3.Dot(normal, lamp)), cover)
			if cover > 0.5 {
				p.depth = depth
			}
		}
	}
}

// expose turns the canvas into bytes, through the light, the shift and the sensor's noise.
func (c *Camera) expose(dst *picture.Picture, shot Shot) {
	light, image := float32(shot.Light), dst.Image
	var shifted [picture.Width]point
	for y := range picture.Height {
		row := c.canvas[y*picture.Width:][:picture.Width]
		if shot.Shift != (r2.Vec{}) {
			row = shifted[:]
			for x := range row {
				row[x].colour = c.between(float64(x)-shot.Shift.X, float64(y)-shot.Shift.Y)
			}
		}
		grain, luma := c.grain[c.rng.IntN(pixels-picture.Width):], image.Y[y*image.YStride:]
		for x, p := range row {
			luma[x] = level(light*p.y + grain[x])
		}
		if y%2 == 0 {
			cb, cr := image.Cb[y/2*image.CStride:], image.Cr[y/2*image.CStride:]
			for x := range picture.Width / 2 {
				cb[x] = level(128 + light*(row[2*x].cb+row[2*x+1].cb)/2)
				cr[x] = level(128 + light*(row[2*x].cr+row[2*x+1].cr)/2)
			}
		}
	}
}

// between returns the canvas's colour at a fractional column and row.
func (c *Camera) between(x, y float64) colour {
	x, y = min(max(x, 0), picture.Width-1.001), min(max(y, 0), picture.Height-1.001)
	i, dx := int(y)*picture.Width+int(x), x-math.Floor(x)
	upper, lower := c.canvas[i:], c.canvas[i+picture.Width:]
	return upper[0].mix(upper[1].colour, dx).mix(lower[0].mix(lower[1].colour, dx), y-math.Floor(y))
}

func level(value float32) uint8 { return uint8(min(max(int(value+0.5), 0), 255)) }
