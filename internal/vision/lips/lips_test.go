package lips

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/picture"
)

// headAt is 40 by 48 pixels, moved by dx and dy.
func headAt(dx, dy float64) picture.Box {
	return picture.Box{(140 + dx) / picture.Width, (40 + dy) / picture.Height, (180 + dx) / picture.Width, (88 + dy) / picture.Height}
}

// portrait draws eyes, a nose and a mouth that is open by some pixels, all moved by dx and dy and rolled by some radians.
// It shares nothing with the drawings that the network was trained on.
func portrait(dx, dy, roll, open float64) *picture.Picture {
	p := picture.New(0, 16.0/9)
	sin, cos := math.Sincos(roll)
	for i := range p.Image.Y {
		u, v := float64(i%picture.Width)-160-dx, float64(i/picture.Width)-64-dy
		x, y := cos*u+sin*v, cos*v-sin*u
		spot := func(cx, cy, w, h float64) float64 { return math.Exp(-(x-cx)*(x-cx)/(w*w) - (y-cy)*(y-cy)/(h*h)) }
		p.Image.Y[i] = uint8(60.5 + 140*spot(0, 4, 22, 30) - 70*(spot(-8, -1, 4, 2)+spot(8, -1, 4, 2)) - 30*spot(0, 8, 3, 2) - 80*spot(0, 14+open/2, 6, 1.2+open/2))
	}
	for i := range p.Image.Cb {
		p.Image.Cb[i], p.Image.Cr[i] = 110, 150
	}
	return p
}

func TestAMouthShowsThroughTheHeadsOwnMovement(t *testing.T) {
	reader, shut := NewReader(), portrait(0, 0, 0, 0)
	for _, move := range [][3]float64{{0, 0, 0}, {1, -1, 0}, {-3, 2, 0.05}} {
		head, shift := headAt(move[0], move[1]), r2.Vec{X: 0.8 * move[0], Y: 0.8 * move[1]} // as rough as the tracker is
		silent := reader.Read(shut, portrait(move[0], move[1], move[2], 0), head, shift)
		opens := reader.Read(shut, portrait(move[0], move[1], move[2], 2), head, shift)
		if silent.Moving > -1 || math.Abs(silent.Opening) > 0.1 || opens.Moving < 1 || opens.Opening < 0.2 {
			t.Errorf("a head that moves by %v: %+v when silent, %+v when the mouth opens", move, silent, opens)
		}
	}
	if shuts := reader.Read(portrait(0, 0, 0, 2), shut, headAt(0, 0), r2.Vec{}); shuts.Opening > -0.2 {
		t.Errorf("a mouth that shuts: %+v", shuts)
	}
}

func TestAHeadOverThePicturesEdgeOrInTheDarkDoesNotSpeak(t *testing.T) {
	for _, p := range []*picture.Picture{portrait(0, 0, 0, 0), picture.New(0, 1)} {
		for _, box := range []picture.Box{{-0.1, -0.1, 0.05, 0.1}, {0.9, 0.9, 1.2, 1.3}, headAt(0, 0)} {
			if got := NewReader().Read(p, p, box, r2.Vec{}); !(got.Moving < 0.3 && math.Abs(got.Opening) < 0.1) {
				t.Errorf("in %v: %+v", box, got)
			}
		}
	}
}

func BenchmarkRead(b *testing.B) {
	reader, before, after := NewReader(), portrait(0, 0, 0, 0), portrait(1, 1, 0, 2)
	for b.Loop() {
		reader.Read(before, after, headAt(1, 1), r2.Vec{X: 1, Y: 1})
	}
}
