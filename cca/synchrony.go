package cca

import (
	"talkerd/internal/dsp/vec"
)

const (
	// The picture may be from earliestLag to latestLag hops behind its sound: -0.3 to 0.8 s.
	earliestLag, latestLag = -15, 40
	lagCount               = latestLag - earliestLag + 1
	// lagDelay is how many frames old one must be for the sound to be in at every lag.
	lagDelay = 4
	// synchronyKeep remembers a minute or two of speech.
	synchronyKeep = 0.999
	// chanceScore is what the best lag seldom exceeds, as a chi-squared, when nothing follows the sound.
	chanceScore = 22
)

// Face is how a face moved from one picture to the next: the mouth's darkening,
// the jaw's drop and the head's nod. Each is signed, and about 1 in a syllable.
type Face [3]float32

// Faces are one person's over the last frames, the newest first.
type Faces [lagDelay + 1]Face

// Push adds the newest.
func (f *Faces) Push(face Face) {
	copy(f[1:], f[:])
	f[0] = face
}

// synchrony learns how late the picture is, and how a talker's face then follows
// the loudness. All talkers share it, so it serves one who has not spoken before.
type synchrony struct {
	// The running sums of face times change of loudness at each lag, and of the squares of each.
	products [len(Face{})][lagCount]float32
	energies Face
	loudness float32
	frames   float32

	// lag is in seconds, and gains are the regression's coefficients over each feature's variance.
	lag   float64
	gains Face

	changes, scores, squares [lagCount]float32
}

// learn takes in the talker's face in frame f.
func (y *synchrony) learn(face Face, f *frame, s *sound) {
	changes, scores, squares := &y.changes, &y.scores, &y.squares
	clear(scores[:])
	for i := range changes {
		changes[i] = s.louder(f, float64(earliestLag+i)*hopSeconds)
	}
	y.frames = synchronyKeep*y.frames + 1
	y.loudness = synchronyKeep*y.loudness + vec.Dot(changes[:], changes[:])/lagCount + tiny
	for i, v := range face {
		products := y.products[i][:]
		vec.Affine(products, products, synchronyKeep, tiny)
		vec.AddScaled(products, changes[:], v)
		y.energies[i] = synchronyKeep*y.energies[i] + v*v + tiny
		vec.Mul(squares[:], products, products)
		vec.AddScaled(scores[:], squares[:], y.frames/((y.energies[i]+doubt)*(y.loudness+doubt)))
	}
	best := vec.ArgMax(scores[:])
	if scores[best] <= chanceScore {
		y.lag, y.gains = 0, Face{}
		return
	}
	y.lag = float64(earliestLag+best) * hopSeconds
	shrink := 1 - chanceScore/scores[best]
	for i := range y.gains {
		y.gains[i] = shrink * y.products[i][best] / (y.loudness + doubt) * y.frames / (y.energies[i] + doubt)
	}
}

// Lag returns how many seconds the picture is behind the sound, or 0 until that shows.
func (c *Correlator) Lag() float64 { return c.synchrony.lag }

// Learn takes in the talker's faces up to the latest picture.
func (c *Correlator) Learn(talker *Faces) {
	if f := c.window.back(lagDelay); f != nil && c.sound.holds(f.from-latestLag*hopSeconds) {
		c.synchrony.learn(talker[lagDelay], f, &c.sound)
	}
}

// InStep returns the log likelihood that someone is the talker, up to a constant,
// by how well the newest of their faces whose sound is in followed that sound.
func (c *Correlator) InStep(faces *Faces) float64 {
	f, age := c.newestHeard()
	if f == nil || age >= len(faces) {
		return 0
	}
	return float64(vec.Dot(c.synchrony.gains[:], faces[age][:]) * c.sound.louder(f, c.Lag()))
}
