package framing

import (
	"math"

	"talkerd/cca"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/internal/vision/lips"
	"talkerd/picture"
)

// The log likelihood of talking that one picture gives, for each unit of level.
// Their ratios are near what logistic regression finds, alike on real footage and drawn figures.
const (
	lipsWeight, gestureWeight, heatWeight = 0.7, 0.35, 0.2
	// Listeners turn, swivel and walk by, so sideways motion of the whole head, or trunk, counts against.
	turnWeight, swivelWeight = -0.3, -0.2
	// stepWeight is more than 1 because the others are too, for what they are worth: their errors last for many pictures.
	stepWeight = 2
)

// Motion counts in full up to its slight value, and beyond that by its logarithm, which is its level.
const (
	// The lips and the jaw move in pixels, and the mouth darkens in grey levels.
	slightLips, slightDrop, slightDarkening = 0.07, 0.03, 0.2
	// The head and trunk move in head widths.
	slightGesture, slightSideways, slightNod = 0.003, 0.01, 0.004
	// slightShare is a figure's share of a map.
	slightShare = 0.05
)

const (
	// mostLips is as far as speech moves them. More is a turn of the head, or a hand before the face.
	mostLips = 0.45
	// A gesture larger than mostGesture is no surer a sign of speech.
	mostGesture = 0.025
	// trunkShare is what a map counts for on the trunk, where a neighbour's hands may be.
	trunkShare = 0.5
	// The lips of a figure with less than leastPrior are not worth measuring.
	leastPrior = 0.1
	// tiny keeps decaying values out of the slow subnormal range, and quotients finite.
	tiny = 1e-4
)

// Weigh takes in how the people have moved between two pictures, which
// correlator has just seen. During speech it also shows correlator the talker's face.
func (f *Framer) Weigh(before, after *picture.Picture, correlator *cca.Correlator, speech bool) {
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		c.motion, c.weighed = f.liveliness(c, before, after, correlator.Motion()), true
		c.motion += stepWeight*correlator.InStep(&c.faces) + heatWeight*correlator.Trust()*c.level(correlator.Heat())
	}
	if talker := f.candidates.likeliest(nil); talker != nil && speech {
		correlator.Learn(&talker.faces)
	}
}

// liveliness notes how a face moved, and returns the log likelihood that someone who moves so is talking, whatever the sound.
func (f *Framer) liveliness(c *candidate, before, after *picture.Picture, m cca.Motion) float64 {
	const pixels = picture.Width / change.Width // in one of Motion's units
	width := (c.Head[2] - c.Head[0]) * change.Width
	across, down := m.Velocity.X.MeanIn(c.Head), m.Velocity.Y.MeanIn(c.Head)
	var mouth lips.Mouth
	if (across != 0 || down != 0) && c.prior > leastPrior {
		mouth = f.lips.Measure(before, after, c.Head, float32(pixels*across), float32(pixels*down))
	}
	c.faces.Push(cca.Face{
		signedLevel(mouth.Darkening, slightDarkening), signedLevel(mouth.Drop, slightDrop), signedLevel(down/width, slightNod),
	})
	return lipsWeight*level(min(mouth.Motion, mostLips), slightLips) +
		gestureWeight*level(min(m.Jolt.MeanIn(c.Trunk())/width, mostGesture), slightGesture) +
		turnWeight*level(math.Abs(across)/width, slightSideways) +
		swivelWeight*level(math.Abs(m.Velocity.X.MeanIn(c.Trunk()))/width, slightSideways)
}

// level returns the level of the share of m, which may be nil, that lies on the figure.
func (c *candidate) level(m *picture.Map) float64 {
	if m == nil {
		return 0
	}
	return level((m.SumIn(c.Face())+trunkShare*m.SumIn(c.Trunk()))/(float64(vec.Sum(m.V))+tiny), slightShare)
}

func level(value, slight float64) float64 { return math.Log1p(value / slight) }

func signedLevel(value, slight float64) float32 { return float32(math.Asinh(value / slight)) }
