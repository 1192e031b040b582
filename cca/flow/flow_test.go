package flow

import (
	"math"
	"math/rand/v2"
	"testing"

	"talkerd/picture"
)

const width, height = 160, 90

// texture returns a smooth pattern with detail at every scale, defined between pixels too.
func texture(seed uint64) func(x, y float64) float32 {
	random := rand.New(rand.NewPCG(seed, 1))
	var waves [24][3]float64
	for i := range waves {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		k := 0.05 * math.Pow(1.14, float64(i))
		waves[i] = [3]float64{k * cos, k * sin, 2 * math.Pi * random.Float64()}
	}
	return func(x, y float64) float32 {
		sum := 128.0
		for _, w := range waves {
			sum += 8 * math.Sin(w[0]*x+w[1]*y+w[2])
		}
		return float32(sum)
	}
}

// film returns a picture for each offset of a patch before a still background, and where each differs from the last.
func film(offsets ...[2]float64) (lumas, changes []*picture.Map) {
	patch, background := texture(1), texture(2)
	for n, offset := range offsets {
		luma, change := picture.NewMap(width, height), picture.NewMap(width, height)
		for i := range luma.V {
			x, y := float64(i%width), float64(i/width)
			luma.V[i] = background(x, y)
			if x, y = x-offset[0], y-offset[1]; math.Abs(x-60) < 36 && math.Abs(y-45) < 30 {
				luma.V[i] = patch(x, y)
			}
			if n > 0 && math.Abs(float64(luma.V[i]-lumas[n-1].V[i])) > 0.5 {
				change.V[i] = 1
			}
		}
		lumas, changes = append(lumas, luma), append(changes, change)
	}
	return lumas, changes
}

func TestKnownShiftsAreFoundBothWaysAndTheBackgroundRests(t *testing.T) {
	for _, c := range []struct{ before, after [2]float64 }{
		{[2]float64{-0.3, 0}, [2]float64{0.3, 0}},
		{[2]float64{0.5, -1}, [2]float64{1.5, 0.75}},
		{[2]float64{-4, 2}, [2]float64{6.5, -3}},
	} {
		e := NewEstimator(width, height)
		lumas, changes := film(c.before, [2]float64{}, c.after)
		for i := range lumas {
			if ready := e.Push(lumas[i], changes[i]); ready != (i == 2) {
				t.Fatalf("after %d pictures, ready is %v", i+1, ready)
			}
		}
		for field, want := range map[Field][2]float64{e.Forward: c.after, e.Backward: c.before} {
			var sum, count float64
			for y := 15; y < 30; y++ {
				for x := 20; x < 40; x++ {
					sum += math.Hypot(float64(field.X.Row(y)[x])-want[0], float64(field.Y.Row(y)[x])-want[1])
					count++
				}
			}
			if sum/count > 0.08 {
				t.Errorf("a shift of %v is missed by %.3f pixels on average", want, sum/count)
			}
		}
		for _, cell := range e.Moving {
			if cell%(width/2) > 56 {
				t.Fatalf("cell %d of the background moves", cell)
			}
		}
	}
}

func TestAStillOrBlankPictureHasNoFlow(t *testing.T) {
	blank, everywhere := picture.NewMap(width, height), picture.NewMap(width, height)
	for i := range everywhere.V {
		everywhere.V[i] = 1
	}
	still, _ := film([2]float64{})
	for _, luma := range []*picture.Map{blank, still[0]} {
		e := NewEstimator(width, height)
		for range 3 {
			e.Push(luma, everywhere)
		}
		for i, u := range e.Forward.X.V {
			if u != 0 || e.Backward.Y.V[i] != 0 {
				t.Fatalf("cell %d moves by %g", i, u)
			}
		}
	}
}

func BenchmarkPush(b *testing.B) {
	e := NewEstimator(width, height)
	lumas, changes := film([2]float64{}, [2]float64{1, 0.5})
	for i := 0; b.Loop(); i++ {
		e.Push(lumas[i%2], changes[1])
	}
}
