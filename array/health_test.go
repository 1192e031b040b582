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

// play has four channels carry so many blocks of whatever sample gives, and returns every list of faults that they went through.
func play(h *Health, blocks int, sample func(channel int, seconds float64) float64) (history [][]Fault) {
	last := slices.Clone(h.Faults())
	for block := range blocks {
		samples := make([][]float32, 4)
		for m := range samples {
			for i := range 1600 {
				samples[m] = append(samples[m], float32(sample(m, float64(1600*block+i)/16000)))
			}
		}
		if h.Listen(samples); !slices.Equal(last, h.Faults()) {
			last = slices.Clone(h.Faults())
			history = append(history, last)
		}
	}
	return history
}

func all(condition Condition) []Fault {
	return []Fault{{1, condition}, {2, condition}, {3, condition}, {4, condition}}
}

// chatter returns what each microphone of a room hears of speech that swells and fades.
func chatter() func(int, float64) float64 {
	rng := rand.New(rand.NewPCG(3, 4))
	return func(_ int, t float64) float64 { return rng.NormFloat64() * (0.001 + 0.02*max(math.Sin(10*t), 0)) }
}

func TestAFaultThatAllChannelsShareIsNamedFromItsStartToItsEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	one := func(hiss float64) func(int, float64) float64 {
		return func(m int, t float64) float64 {
			return (math.Mod(math.Abs(math.Sin(t*1e5)*1e4), 1)-0.5)*0.1*max(math.Sin(10*t), 0.001)/float64(1+m) + hiss*rng.NormFloat64()
		}
	}
	hum := func(hertz float64) func(int, float64) float64 {
		return func(m int, t float64) float64 {
			return 0.02*math.Sin(2*math.Pi*hertz*t) + 0.005*math.Sin(6*math.Pi*hertz*t+float64(m)) + 1e-4*rng.NormFloat64()
		}
	}
	for name, test := range map[string]struct {
		sample func(int, float64) float64
		want   Condition
	}{
		"one signal":                 {one(0), Duplicate},
		"one signal, split in wires": {one(1e-4), Duplicate},
		"hum at 50 Hz":               {hum(49.9), Hum},
		"hum at 60 Hz":               {hum(60.05), Hum},
		"hiss at -85 dBFS":           {func(int, float64) float64 { return 5.6e-5 * rng.NormFloat64() }, Hiss},
		"loud hiss":                  {func(int, float64) float64 { return 0.05 * rng.NormFloat64() }, Hiss},
		"zeros":                      {func(int, float64) float64 { return 0 }, Dead},
	} {
		for _, before := range []int{0, 40} {
			h := square(t)
			play(h, before, chatter())
			if play(h, 40, test.sample); !slices.Equal(h.Faults(), all(test.want)) {
				t.Errorf("%s, after %d good blocks: got %v", name, before, h.Faults())
			}
			if history := play(h, 60, test.sample); len(history) != 0 || !slices.Contains(h.Polarity(), 1) && test.want != Dead {
				t.Errorf("%s: went on to %v, with the polarities %v", name, history, h.Polarity())
			}
			if play(h, 40, chatter()); len(h.Faults()) != 0 {
				t.Errorf("%s: once mended, got %v", name, h.Faults())
			}
		}
	}
}

func TestAQuietRoomIsNoFault(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var rumble [4]float64
	for name, sample := range map[string]func(int, float64) float64{
		"a faint rumble": func(m int, _ float64) float64 { rumble[m] = 0.9*rumble[m] + 2e-5*rng.NormFloat64(); return rumble[m] },
		"faint hiss that has carried speech": func(_ int, t float64) float64 {
			if t > 1 && t < 2 {
				return 0.002 * rng.NormFloat64() * (1.2 + math.Sin(20*t))
			}
			return 5e-5 * rng.NormFloat64()
		},
	} {
		if history := play(square(t), 100, sample); len(history) != 0 {
			t.Errorf("%s gave %v", name, history)
		}
	}
}

func TestDigitalSilenceNeitherMakesAFaultNorHidesOne(t *testing.T) {
	for name, silent := range map[string]func(channel int, seconds float64) bool{
		"a second at the start":       func(_ int, t float64) bool { return t < 1 },
		"a second, twice":             func(_ int, t float64) bool { return t > 3 && t < 4 || t > 26 && t < 27 },
		"a gate, with long pauses":    func(_ int, t float64) bool { return math.Mod(t, 1) > 0.7 || t > 5 && t < 15 || t > 28 && t < 35 },
		"a gate on each channel, too": func(m int, t float64) bool { return math.Mod(t, 2) > 1.8-0.3*float64(m) },
	} {
		speech := chatter()
		history := play(square(t), 400, func(m int, t float64) float64 {
			if silent(m, t) || m == 2 && t > 18 && t < 38 {
				return 0
			}
			return speech(m, t)
		})
		if len(history) != 2 || !slices.Equal(history[0], []Fault{{3, Dead}}) || len(history[1]) != 0 {
			t.Errorf("%s: the faults were %v", name, history)
		}
	}
}
