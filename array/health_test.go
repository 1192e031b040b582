package array

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

// talk has four microphones hear 0.1 s blocks that swell and fade like speech. spoil changes
// the samples of the second one, and of any others.
func talk(h *Health, blocks int, spoil func(sample, hiss float64) float64, others ...int) {
	rng := rand.New(rand.NewPCG(1, 2))
	for block := range blocks {
		samples := make([][]float32, 4)
		for m := range samples {
			for range 1600 {
				sample := rng.NormFloat64() * (0.001 + 0.02*math.Max(math.Sin(float64(block)), 0)) / float64(1+m)
				if m == 1 || slices.Contains(others, m) {
					sample = spoil(sample, rng.NormFloat64())
				}
				samples[m] = append(samples[m], float32(sample))
			}
		}
		h.Listen(samples)
	}
}

func square(tb testing.TB) *Health {
	return NewHealth(must(tb, numbered(r3.Vec{}, r3.Vec{X: 1}, r3.Vec{X: 1, Y: 1}, r3.Vec{Y: 1})))
}

func sound(sample, _ float64) float64 { return sample }

func TestAFailingMicrophoneIsNamedAndLeftOutUntilItRecovers(t *testing.T) {
	for name, test := range map[string]struct {
		spoil func(sample, hiss float64) float64
		want  Condition
	}{
		"zeros":           {func(_, _ float64) float64 { return 0 }, Dead},
		"a constant":      {func(_, _ float64) float64 { return 0.2 }, Dead},
		"only faint hiss": {func(_, hiss float64) float64 { return 1e-4 * hiss }, Dead},
		"only loud hiss":  {func(_, hiss float64) float64 { return 0.03 * hiss }, Noisy},
		"too much gain":   {func(sample, _ float64) float64 { return min(max(300*sample, -1), 1) }, Clipping},
	} {
		h := square(t)
		talk(h, 30, sound)
		if talk(h, 100, test.spoil); !slices.Equal(h.Faults(), []Fault{{2, test.want}}) || !slices.Equal(h.Polarity(), []float32{1, 0, 1, 1}) {
			t.Errorf("%s: got %v with polarities %v", name, h.Faults(), h.Polarity())
		}
		if talk(h, 200, sound); len(h.Faults()) != 0 || h.Polarity()[1] != 1 {
			t.Errorf("%s: once mended, got %v", name, h.Faults())
		}
	}
}

func TestWhenHalfTheMicrophonesOnlyHissItIsTheyWhoAreNamed(t *testing.T) {
	for _, sounded := range []int{0, 30} {
		h := square(t)
		talk(h, sounded, sound)
		if talk(h, 100, func(_, hiss float64) float64 { return 1e-6 * hiss }, 2); !slices.Equal(h.Faults(), []Fault{{2, Dead}, {3, Dead}}) {
			t.Errorf("after %d good blocks, got %v", sounded, h.Faults())
		}
	}
}

func TestAfterMutingTheFirstBlockIsHeard(t *testing.T) {
	h := square(t)
	talk(h, 30, func(_, _ float64) float64 { return 0 }, 0, 2, 3)
	if talk(h, 1, sound); !slices.Equal(h.Polarity(), []float32{1, 1, 1, 1}) {
		t.Errorf("got the polarities %v", h.Polarity())
	}
}

func TestGainAndOffsetAreNoFault(t *testing.T) {
	for _, gain := range []float64{0.2, 8} {
		h := square(t)
		if talk(h, 100, func(sample, _ float64) float64 { return gain*sample + 0.1 }); len(h.Faults()) != 0 {
			t.Errorf("a gain of %v gave %v", gain, h.Faults())
		}
	}
}

func TestOnlyTheMicrophoneThatDisagreesMostIsReversed(t *testing.T) {
	h := square(t)
	for range 20 {
		if h.Polarity()[2] == 1 {
			h.Agree([]float64{-0.2, 0.3, -1, 0.3})
		} else {
			h.Agree([]float64{1, 1, 1, 1})
		}
	}
	if !slices.Equal(h.Faults(), []Fault{{3, Reversed}}) || !slices.Equal(h.Polarity(), []float32{1, 1, -1, 1}) {
		t.Errorf("got %v with polarities %v", h.Faults(), h.Polarity())
	}
}

func BenchmarkListen(b *testing.B) {
	h, block := square(b), make([]float32, 1600)
	for i := range block {
		block[i] = float32(math.Sin(float64(i * i)))
	}
	samples := [][]float32{block, block, block, block}
	for b.Loop() {
		h.Listen(samples)
	}
}
