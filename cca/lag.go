package cca

import (
	"slices"

	"talkerd/internal/vec"
)

const (
	// The picture may be from earliestLag to latestLag hops behind its sound: -0.3 to 0.8 s.
	earliestLag, latestLag = -15, 40
	lagCount               = latestLag - earliestLag + 1
	// lagDelay is how many frames old one must be for the sound to be in at every lag.
	lagDelay = 4
	// Each part's correlation is over about 5 s, a turn, and their sum over a minute or two.
	partKeep, lagKeep = 0.98, 0.999
	// lagStandout is how many times the median a lag's score must be for it to be believed.
	lagStandout = 3
	// lagFrames must have been seen first, or a few large ones would decide.
	lagFrames = 100
	// tiny keeps decaying values out of the slow subnormal range, and quotients finite.
	tiny = 1e-6
)

// lagFinder estimates how late the picture is: the lag at which the parts' rise
// and fall best follows the changes of loudness.
type lagFinder struct {
	products [partCount][lagCount]float32
	energies [partCount]float32
	loudness float32 // energy of its changes
	scores   [lagCount]float32
	frames   int
	seconds  float64
}

func (l *lagFinder) forget(part int) {
	l.products[part], l.energies[part] = [lagCount]float32{}, 0
}

func (l *lagFinder) add(f *frame, s *sound) {
	var changes, squared [lagCount]float32
	for i := range changes {
		lag := float64(earliestLag+i) * hopSeconds
		changes[i] = s.at(f.to - lag)[0] - s.at(f.from - lag)[0]
	}
	l.loudness = partKeep*l.loudness + vec.Dot(changes[:], changes[:])/lagCount + tiny
	vec.Scale(l.scores[:], l.scores[:], lagKeep)
	for part, fall := range f.fall {
		products := l.products[part][:]
		vec.Affine(products, products, partKeep, tiny)
		vec.AddScaled(products, changes[:], fall)
		l.energies[part] = partKeep*l.energies[part] + fall*fall + tiny
		// The fourth power of the correlation lets one part that follows the sound outvote many that do so by chance.
		vec.Mul(squared[:], products, products)
		vec.Affine(squared[:], squared[:], 1/((l.energies[part]+doubt)*(l.loudness+doubt)), tiny)
		vec.MulAdd(l.scores[:], squared[:], squared[:])
	}
	sorted := l.scores
	slices.Sort(sorted[:])
	if l.frames++; l.frames > lagFrames && sorted[lagCount-1] > lagStandout*sorted[lagCount/2] {
		l.seconds = float64(earliestLag+vec.ArgMax(l.scores[:])) * hopSeconds
	}
}
