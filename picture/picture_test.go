package picture

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestShrinkingAveragesBlocks(t *testing.T) {
	p, random := New(0, 1), rand.New(rand.NewPCG(1, 2))
	for i := range p.Image.Y {
		p.Image.Y[i], p.Image.Cb[i/4], p.Image.Cr[i/4] = uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32())
	}
	check := func(got *Map, plane []uint8, width int) {
		side, want := width/got.W, NewMap(got.W, got.H)
		for i, v := range plane {
			want.V[i/width/side*got.W+i%width/side] += float32(v) / float32(side*side)
		}
		for i := range want.V {
			if math.Abs(float64(got.V[i]-want.V[i])) > 1e-3 {
				t.Fatalf("%d to %d wide: cell %d is %g, want %g", width, got.W, i, got.V[i], want.V[i])
			}
		}
	}
	for _, side := range []int{2, 4, 10} {
		luma := NewMap(Width/side, Height/side)
		p.ShrinkLuma(luma)
		check(luma, p.Image.Y, Width)
	}
	cb, cr := NewMap(80, 45), NewMap(80, 45)
	p.ShrinkChroma(cb, cr)
	check(cb, p.Image.Cb, Width/2)
	check(cr, p.Image.Cr, Width/2)
}

func TestBlurSpreadsAPointIntoAGaussianAndLeavesAFlatMap(t *testing.T) {
	const sigma = 2
	m := NewMap(31, 21)
	for i := range m.V {
		m.V[i] = 1
	}
	m.Row(9)[12]++
	NewBlur(m.W, m.H, sigma).Apply(m, m)
	for i, got := range m.V {
		r := math.Hypot(float64(i%m.W-12), float64(i/m.W-9))
		if want := 1 + math.Exp(-r*r/(2*sigma*sigma))/(2*math.Pi*sigma*sigma); math.Abs(float64(got)-want) > 6e-4 {
			t.Fatalf("cell %d is %g, want %g", i, got, want)
		}
	}
}

func TestRegionsJoinCellsThatTouch(t *testing.T) {
	m := &Map{W: 5, H: 4, V: []float32{
		2, 0, 0, 0, 5,
		0, 3, 1, 0, 5,
		4, 0, 0, 0, 0,
		0, 0, 0, 0, 0,
	}}
	var regions Regions
	for range 2 {
		found := regions.Above(m, 1)
		if len(found) != 2 || found[0].Mass != 9 || found[0].Box != (Box{0, 0, 0.4, 0.75}) || len(found[1].Cells) != 2 {
			t.Fatalf("found %+v", found)
		}
		if sum := m.SumIn(found[1].Box); sum != 10 {
			t.Errorf("the second region's box holds %g, want 10", sum)
		}
	}
}

func BenchmarkShrinkLuma(b *testing.B) {
	p, luma := New(0, 1), NewMap(Width/2, Height/2)
	for b.Loop() {
		p.ShrinkLuma(luma)
	}
}

func BenchmarkBlur(b *testing.B) {
	m, blur := NewMap(80, 45), NewBlur(80, 45, 1.5)
	for b.Loop() {
		blur.Apply(m, m)
	}
}
