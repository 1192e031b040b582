package voiceprint

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// echoed returns the ripple of a flat spectrum at some power, with an echo of half its amplitude some samples later.
func echoed(c *Cepstrum, power float64, lag int) (ripple Ripple) {
	bins := make([]float32, spectrum.Bins)
	for k := range bins {
		bins[k] = float32(power * (1.25 + math.Cos(2*math.Pi*float64(k*lag)/spectrum.Window)))
	}
	c.Add(bins)
	c.Add(bins)
	c.Finish(&ripple)
	return ripple
}

// The cepstrum of an echo of amplitude a is −(−a)ⁿ/n at n times its lag.
func TestRippleOfAnEchoIsItsLogSeriesAtAnyGain(t *testing.T) {
	const lag, band = 100, float64(highBin-lowBin) / (spectrum.Bins - 1)
	c := NewCepstrum()
	for _, power := range []float64{1e-6, 1e3} {
		ripple := echoed(c, power, lag)
		for n := 1.0; n <= 4; n++ {
			want := min(-math.Pow(-0.5, n)/n*band*rippleGain*n*lag/(n*lag+envelopeLags), 127)
			if got := ripple[int(n)*lag-1]; math.Abs(float64(got)-want) > 3 {
				t.Errorf("power %g: %d at %v times the lag, not %.0f", power, got, n, want)
			}
		}
	}
	if silence := echoed(c, 0, lag); silence != (Ripple{}) {
		t.Errorf("silence has the ripple %v", silence)
	}
}

// talk returns frames of random sound, of which voice changes each sample.
func talk(rng *rand.Rand, frames int, voice func(*Sample)) (samples []*Sample) {
	for range frames {
		s := &Sample{Hops: spectrum.HopsPerBlock, Ripple: new(Ripple)}
		for h := range s.MFCC {
			for d := range s.MFCC[h] {
				s.MFCC[h][d] = float32(rng.NormFloat64())
			}
		}
		for i := range s.Ripple {
			s.Ripple[i] = int8(12 * rng.NormFloat64())
		}
		voice(s)
		samples = append(samples, s)
	}
	return samples
}

func (s *Space) sum(samples []*Sample) Speech {
	sum := Speech{Sum: make([]float32, s.Size())}
	for _, sample := range samples {
		sum.Add(s.Embed(make([]float32, s.Size()), sample))
	}
	return sum
}

func (s *Space) printOf(samples []*Sample) *Print {
	p := s.NewPrint(s.sum(nil))
	for phrase := range slices.Chunk(samples, PhraseFrames) {
		p.Absorb(s.NewPrint(s.sum(phrase)))
	}
	return p
}

func eachHop(change func(mfcc []float32)) func(*Sample) {
	return func(s *Sample) {
		for h := range s.MFCC {
			change(s.MFCC[h][:])
		}
	}
}

func TestEachPartTellsVoicesApartAlikeInShortAndLongSpeech(t *testing.T) {
	for name, voice := range map[string]func(*Sample){
		"mean":       eachHop(func(mfcc []float32) { vec.Affine(mfcc, mfcc, 1, 0.5) }),
		"covariance": eachHop(func(mfcc []float32) { vec.Scale(mfcc[:9], mfcc[:9], 1.7) }),
		"ripple": func(s *Sample) {
			for i := range 100 {
				s.Ripple[i] += 12
			}
		},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		a, b := talk(rng, 80*PhraseFrames, voice), talk(rng, 80*PhraseFrames, func(*Sample) {})
		space := Learn(slices.Concat(a, b))
		contrast := func(phrases int) float64 {
			n := phrases * PhraseFrames
			first := space.printOf(a[:n])
			return first.Likeness(space.printOf(a[n:2*n])) - first.Likeness(space.printOf(b[:n]))
		}
		if short, long := contrast(5), contrast(40); long < 0.1 || math.Abs(short-long) > 0.04 {
			t.Errorf("%s: one voice is more alike than two by %.3f in 5 phrases, and %.3f in 40", name, short, long)
		}
		var model Model
		model.Fit(space.printOf(a[200:]), Speech{})
		if own, other := model.Score(space.sum(a[:200])), model.Score(space.sum(b[:200])); own <= 0 || other >= 0 {
			t.Errorf("%s: the model scores %.2f on its own voice and %.2f on another", name, own, other)
		}
	}
}

func TestAPhraseLeftOutDoesNotFitByChance(t *testing.T) {
	samples := talk(rand.New(rand.NewPCG(1, 2)), 600, func(*Sample) {})
	space := Learn(samples)
	p, phrase := space.printOf(samples[:3*PhraseFrames]), space.sum(samples[:PhraseFrames])
	var with, without Model
	with.Fit(p, Speech{})
	without.Fit(p, phrase)
	if with.Score(phrase) < 0.05 || without.Score(phrase) > 0 {
		t.Errorf("noise scores %.3f under a model with it, and %.3f under one without", with.Score(phrase), without.Score(phrase))
	}
}

func BenchmarkCepstrum(b *testing.B) {
	c, power := NewCepstrum(), slices.Repeat([]float32{1, 2, 3}, spectrum.Bins/3)
	var ripple Ripple
	for b.Loop() {
		for range spectrum.HopsPerBlock {
			c.Add(power)
		}
		c.Finish(&ripple)
	}
}

func BenchmarkEmbed(b *testing.B) {
	samples := talk(rand.New(rand.NewPCG(1, 2)), 100, func(*Sample) {})
	space := Learn(samples)
	dst := make([]float32, space.Size())
	for b.Loop() {
		space.Embed(dst, samples[0])
	}
}
