package lips

import (
	"math"
	"testing"

	"talkerd/picture"
)

// head is 40 by 48 pixels.
var head = picture.Box{140.0 / picture.Width, 40.0 / picture.Height, 180.0 / picture.Width, 88.0 / picture.Height}

// portrait draws eyes, a nose and a mouth that is open by some pixels, all moved by dx and dy and rolled by some radians.
func portrait(dx, dy, roll, open float64) *picture.Picture {
	p := picture.New(0, 16.0/9)
	sin, cos := math.Sincos(roll)
	for i := range p.Image.Y {
		u, v := float64(i%picture.Width)-160-dx, float64(i/picture.Width)-64-dy
		x, y := cos*u+sin*v, cos*v-sin*u
		spot := func(cx, cy, w, h float64) float64 { return math.Exp(-(x-cx)*(x-cx)/(w*w) - (y-cy)*(y-cy)/(h*h)) }
		p.Image.Y[i] = uint8(60.5 + 140*spot(0, 4, 26, 34) - 70*(spot(-8, -2, 4, 3)+spot(8, -2, 4, 3)) - 30*spot(0, 7, 3, 5) - 70*spot(0, 16+open/2, 7, 2.5+open/2))
	}
	for i := range p.Image.Cb {
		p.Image.Cb[i], p.Image.Cr[i] = 110, 150
	}
	return p
}

func TestAMouthShowsThroughTheHeadsOwnMovement(t *testing.T) {
	meter, shut := NewMeter(), portrait(0, 0, 0, 0)
	for _, move := range [][3]float64{{0, 0, 0}, {1, -1, 0}, {-3, 2, 0.05}} {
		dx, dy := 0.8*float32(move[0]), 0.8*float32(move[1]) // as rough as flow is
		silent := meter.Measure(shut, portrait(move[0], move[1], move[2], 0), head, dx, dy)
		opens := meter.Measure(shut, portrait(move[0], move[1], move[2], 1.5), head, dx, dy)
		if silent.Motion > 0.1 || opens.Motion < 0.3 || opens.Darkening <= 0 || opens.Drop <= 0 {
			t.Errorf("a head that moves by %v: %+v when silent, %+v when the mouth opens", move, silent, opens)
		}
	}
	if shuts := meter.Measure(portrait(0, 0, 0, 1.5), shut, head, 0, 0); shuts.Darkening >= 0 || shuts.Drop >= 0 {
		t.Errorf("a mouth that shuts: %+v", shuts)
	}
}

func TestAHeadOverThePicturesEdgeOrInTheDarkDoesNotMove(t *testing.T) {
	for _, p := range []*picture.Picture{portrait(0, 0, 0, 0), picture.New(0, 1)} {
		for _, box := range []picture.Box{{-0.1, -0.1, 0.05, 0.1}, {0.9, 0.9, 1.2, 1.3}, head} {
			if got := NewMeter().Measure(p, p, box, 0, 0); got != (Mouth{}) {
				t.Errorf("in %v: %+v", box, got)
			}
		}
	}
}

func BenchmarkMeasure(b *testing.B) {
	meter, before, after := NewMeter(), portrait(0, 0, 0, 0), portrait(1, 1, 0, 2)
	for b.Loop() {
		meter.Measure(before, after, head, 1, 1)
	}
}
