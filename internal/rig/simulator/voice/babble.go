package voice

import (
	"math"
	"math/rand/v2"
)

// A phone is what the synthesiser aims at for a while.
type phone struct {
	seconds  float64
	formants [3]float64 // hertz, for a tract of referenceTract
	voicing  float64    // amplitude of the glottal pulses
	breath   float64    // amplitude of the noise at the glottis
	hiss     float64    // amplitude of the noise at the constriction
	hissAt   float64    // its centre, in hertz
	damping  float64    // hertz added to the formants' bandwidths, as by the nose
	pitch    float64    // semitones over the usual
}

const referenceTract = 0.175 // metres

// vowels holds typical formants of a man's vowels.
var vowels = [][3]float64{
	{280, 2250, 2950}, {400, 1950, 2550}, {530, 1820, 2480}, {670, 1700, 2420}, {720, 1120, 2450},
	{570, 860, 2420}, {440, 1040, 2260}, {310, 900, 2250}, {630, 1200, 2400}, {500, 1450, 2450}, {480, 1350, 1720},
}

// consonants holds fricatives, nasals, glides and stops, each as its phones.
var consonants = [][]phone{
	{{seconds: 0.10, formants: [3]float64{320, 1500, 2600}, hiss: 0.35, hissAt: 5500}},
	{{seconds: 0.10, formants: [3]float64{300, 1850, 2700}, hiss: 0.40, hissAt: 3000}},
	{{seconds: 0.08, formants: [3]float64{340, 1100, 2100}, hiss: 0.08, hissAt: 4200}},
	{{seconds: 0.07, formants: [3]float64{250, 1450, 2600}, voicing: 0.35, hiss: 0.18, hissAt: 5200}},
	{{seconds: 0.06, formants: [3]float64{500, 1500, 2500}, breath: 1}},
	{{seconds: 0.07, formants: [3]float64{260, 1000, 2200}, voicing: 0.6, damping: 200}},
	{{seconds: 0.06, formants: [3]float64{260, 1550, 2600}, voicing: 0.6, damping: 200}},
	{{seconds: 0.06, formants: [3]float64{330, 1050, 2800}, voicing: 0.7}},
	{{seconds: 0.06, formants: [3]float64{330, 1100, 1450}, voicing: 0.7}},
	{{seconds: 0.06, formants: [3]float64{290, 650, 2150}, voicing: 0.7}},
	stop(900, 1000, false), stop(1700, 4200, false), stop(2000, 2200, false),
	stop(900, 1000, true), stop(1700, 3800, true),
}

// stop returns a closure, a burst and, unless voiced, a puff of breath.
func stop(secondFormant, burstAt float64, voiced bool) []phone {
	locus := [3]float64{230, secondFormant, 2550}
	burst := phone{seconds: 0.015, formants: locus, hiss: 0.4, hissAt: burstAt}
	if voiced {
		return []phone{{seconds: 0.05, formants: locus, voicing: 0.15, damping: 300}, burst}
	}
	return []phone{{seconds: 0.055, formants: locus}, burst, {seconds: 0.03, formants: [3]float64{420, secondFormant, 2550}, breath: 0.8}}
}

// phrase appends one breath of words and the pause after it. Pitch and
// loudness decline along it, and rise on each stressed syllable.
func phrase(dst []phone, tempo float64, rng *rand.Rand) []phone {
	words, register := 3+rng.IntN(5), rng.NormFloat64()*0.8
	for word := range words {
		progress := float64(word) / float64(words-1)
		syllables := 1 + rng.IntN(3)
		stressed := rng.IntN(syllables)
		for i := range syllables {
			pitch, level, length := register+1-3*progress+rng.NormFloat64()*0.6, between(rng, -4, 0)-3*progress, between(rng, 0.35, 0.6)
			if i == stressed {
				pitch, level, length = pitch+between(rng, 0.5, 3.5), level+4, length*1.5
			}
			dst = syllable(dst, length/tempo, pitch, fromDecibels(level), rng)
		}
		pause := dst[len(dst)-1]
		pause.voicing, pause.breath, pause.hiss, pause.seconds = 0, 0, 0, between(rng, 0.03, 0.1)
		if word == words-1 {
			pause.seconds = between(rng, 0.18, 0.32)
		}
		if word == words-1 || rng.Float64() < 0.4 {
			dst = append(dst, pause)
		}
	}
	return dst
}

// syllable appends a vowel or diphthong that lasts seconds, with consonants round it.
func syllable(dst []phone, seconds, pitch, amplitude float64, rng *rand.Rand) []phone {
	first := len(dst)
	if rng.Float64() < 0.85 {
		dst = append(dst, consonants[rng.IntN(len(consonants))]...)
	}
	vowel := vowels[rng.IntN(len(vowels))]
	for range 2 {
		for i := range vowel {
			vowel[i] *= math.Exp(rng.NormFloat64() * 0.03)
		}
		dst = append(dst, phone{seconds: seconds / 2, formants: vowel, voicing: 1, pitch: rng.NormFloat64() * 0.7})
		if rng.Float64() < 0.25 {
			vowel = vowels[rng.IntN(len(vowels))]
		}
	}
	if rng.Float64() < 0.3 {
		dst = append(dst, consonants[rng.IntN(len(consonants))]...)
	}
	for i := range dst[first:] {
		p := &dst[first+i]
		p.voicing, p.breath, p.hiss, p.pitch = p.voicing*amplitude, p.breath*amplitude, p.hiss*amplitude, p.pitch+pitch
	}
	return dst
}
