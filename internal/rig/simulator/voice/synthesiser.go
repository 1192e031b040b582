package voice

import (
	"math"
	"math/rand/v2"
)

const (
	tick = 32 // samples between two moves of the articulators

	// The share of the way to its target that each quantity covers in a tick.
	formantGlide, amplitudeGlide, pitchGlide = 0.10, 0.25, 0.04

	jitter, shimmer = 0.008, 0.04 // relative spread of each pulse's period and height
	topFormant      = 7600        // hertz; resonances above it would alias
)

// A resonator is a pair of poles with a gain of one at 0 Hz.
type resonator struct{ a, b, c, y1, y2 float64 }

func (r *resonator) tune(frequency, bandwidth float64) {
	radius := math.Exp(-math.Pi * bandwidth / rate)
	r.b, r.c = 2*radius*math.Cos(2*math.Pi*frequency/rate), -radius*radius
	r.a = 1 - r.b - r.c
}

func (r *resonator) filter(x float64) float64 {
	// The offset keeps a long silence out of the slow denormal numbers.
	r.y1, r.y2 = r.a*x+r.b*r.y1+r.c*r.y2+1e-20, r.y1
	return r.y1
}

// A synthesiser sends glottal pulses and breath through the tract's
// resonances, and adds the hiss of fricatives beside them.
type synthesiser struct {
	voice Voice
	rng   *rand.Rand
	gain  float64 // brings a neutral vowel to a power of one

	plan    []phone
	current int     // index into plan
	left    float64 // seconds of that phone
	now     phone   // where the articulators are
	ticking int     // samples until they move

	phase, step, height float64 // of the glottal cycle
	flow, tilted        float64 // through the glottis; its softened derivative
	tract               []resonator
	constriction        resonator
}

func newSynthesiser(v Voice, rng *rand.Rand) *synthesiser {
	neutral := phone{seconds: 1, formants: [3]float64{500, 1500, 2500}, voicing: 1, hissAt: 4000}
	s := &synthesiser{voice: v, rng: rng, gain: 1, plan: []phone{neutral}, left: neutral.seconds, now: neutral, phase: 1}

	// A uniform tube resonates at odd multiples of its lowest formant. The upper
	// ones hardly move in speech, and their irregularities mark the person.
	anatomy := rand.New(rand.NewPCG(math.Float64bits(v.Pitch), math.Float64bits(v.Tract)))
	lowest := neutral.formants[0] * referenceTract / v.Tract
	for f := lowest; f < topFormant; f += 2 * lowest {
		var r resonator
		r.tune(f+between(anatomy, -150, 150), f*between(anatomy, 0.05, 0.1))
		s.tract = append(s.tract, r)
	}

	var energy float64
	const samples = rate / 5
	for range samples {
		x := s.sample()
		energy += x * x
	}
	s.gain = math.Sqrt(samples / energy)
	s.Begin()
	return s
}

func (s *synthesiser) Begin() {
	s.plan, s.current = phrase(s.plan[:0], s.voice.Tempo, s.rng), 0
	s.left = s.plan[0].seconds
}

func (s *synthesiser) Read(dst []float32) {
	const makeUp = 1.18 // for the pauses and weak sounds between the vowels
	for i := range dst {
		dst[i] = float32(makeUp * s.sample())
	}
}

func (s *synthesiser) sample() float64 {
	if s.ticking--; s.ticking <= 0 {
		s.ticking = tick
		s.articulate()
	}
	noise := s.rng.Float64()*2 - 1
	x := s.now.voicing*(s.pulse()+0.3*s.voice.Breathiness*s.flow*noise) + 0.06*s.now.breath*noise
	for i := range s.tract {
		x = s.tract[i].filter(x)
	}
	// The difference over two samples turns the resonator into a band-pass.
	before := s.constriction.y2
	hiss := (s.constriction.filter(s.now.hiss*noise) - before) / s.constriction.a
	return s.gain*x + 0.6*hiss
}

// pulse returns the next sample of the glottal flow's derivative, which is
// what the lips radiate. The flow is t² - t³ while the folds are open.
func (s *synthesiser) pulse() float64 {
	if s.phase += s.step; s.phase >= 1 {
		s.phase--
		s.step = s.voice.Pitch * math.Exp2(s.now.pitch/12) * (1 + jitter*s.rng.NormFloat64()) / rate
		s.height = 1 + shimmer*s.rng.NormFloat64()
	}
	open := 0.45 + 0.3*s.voice.Breathiness
	t := min(s.phase/open, 1)
	flow := s.height * t * t * (1 - t)
	s.tilted += (1 - 0.7*s.voice.Breathiness) * ((flow-s.flow)*open/s.step - s.tilted)
	s.flow = flow
	return s.tilted
}

// articulate moves everything a step towards the phone being said.
func (s *synthesiser) articulate() {
	if s.left -= float64(tick) / rate; s.left <= 0 {
		if s.current++; s.current == len(s.plan) {
			s.Begin()
		}
		s.left = s.plan[s.current].seconds
	}
	now, target := &s.now, s.plan[s.current]
	now.voicing += amplitudeGlide * (target.voicing - now.voicing)
	now.breath += amplitudeGlide * (target.breath - now.breath)
	now.hiss += amplitudeGlide * (target.hiss - now.hiss)
	now.damping += formantGlide * (target.damping - now.damping)
	now.pitch += pitchGlide * (target.pitch - now.pitch)
	if target.hiss > 0 {
		now.hissAt = target.hissAt
	}
	scale := referenceTract / s.voice.Tract
	for i, bandwidth := range [...]float64{70 + 50*s.voice.Breathiness, 100, 150} {
		now.formants[i] += formantGlide * (target.formants[i] - now.formants[i])
		s.tract[i].tune(scale*now.formants[i], bandwidth+now.damping*float64(i+1)/2)
	}
	s.constriction.tune(min(scale*now.hissAt, topFormant), 0.35*now.hissAt)
}
