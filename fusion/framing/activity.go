package framing

import (
	"math"

	"talkerd/cca"
	"talkerd/cca/change"
	"talkerd/cca/lips"
	"talkerd/internal/vec"
	"talkerd/picture"
)

// The log odds of talking that one picture gives, for each unit of level. They
// are near what logistic regression finds, alike on real footage and drawn figures.
const (
	lipsWeight, gestureWeight = 0.5, 0.3
	// Listeners turn, swivel and walk by, so sideways motion of the whole head counts against.
	sidewaysWeight = -0.25
	stepWeight     = 2
	heatWeight     = 0.3
)

const (
	// Motion counts in full up to these levels, and beyond them by its logarithm:
	// of the lips in pixels a picture, of the body in head widths a picture.
	slightLips, slightGesture, slightSideways = 0.07, 0.003, 0.01
	// The same for the mouth's darkening in grey levels, the jaw's drop in pixels and the nod in head widths.
	slightDarkening, slightDrop, slightNod = 0.2, 0.03, 0.004
	// mostLips is as far as speech moves them. More is a turn of the head, or a hand before the face.
	mostLips = 0.45
	// slightShare is the same for a figure's share of a map.
	slightShare = 0.05
	// fullTrust is the canonical correlation at which the heat counts in full. Chance gives about a tenth of it.
	fullTrust = 0.3
)

// Weigh takes in how the people have moved between two pictures, which correlator has just seen.
func (f *Framer) Weigh(before, after *picture.Picture, correlator *cca.Correlator, speech bool) {
	trust := min(correlator.Trust()/fullTrust, 1)
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		lively := f.liveliness(c, before, after, correlator.Motion())
		c.motion = lively + stepWeight*correlator.InStep(&c.faces) + heatWeight*trust*level(c.share(correlator.Heat()), slightShare)
	}
	if talker := f.candidates.likeliest(); talker != nil && speech {
		correlator.Learn(&talker.faces)
	}
	f.weighed = true
}

// liveliness notes how a face moved, and returns the log odds that someone who moves so is talking, whatever the sound.
func (f *Framer) liveliness(c *candidate, before, after *picture.Picture, m cca.Motion) float64 {
	const pixels = picture.Width / change.Width // in one of Motion's units
	width := (c.Head[2] - c.Head[0]) * change.Width
	across, down := m.Velocity.X.MeanIn(c.Head), m.Velocity.Y.MeanIn(c.Head)
	var mouth lips.Mouth
	if (across != 0 || down != 0) && c.prior > 0.1 {
		mouth = f.lips.Measure(before, after, c.Head, float32(pixels*across), float32(pixels*down))
	}
	c.faces.Push(cca.Face{signed(mouth.Darkening, slightDarkening), signed(mouth.Drop, slightDrop), signed(down/width, slightNod)})
	return lipsWeight*level(min(mouth.Motion, mostLips), slightLips) +
		gestureWeight*level(m.Jolt.MeanIn(c.Trunk())/width, slightGesture) +
		sidewaysWeight*level(math.Abs(across)/width, slightSideways)
}

func signed(value, slight float64) float32 { return float32(math.Asinh(value / slight)) }

// share returns how much of m, which may be nil, lies on the head and trunk.
func (c *candidate) share(m *picture.Map) float64 {
	const faint = 1e-4 // the sum of a map that has faded away
	if m == nil {
		return 0
	}
	return (m.SumIn(c.Face()) + 0.5*m.SumIn(c.Trunk())) / (float64(vec.Sum(m.V)) + faint)
}

func level(value, slight float64) float64 { return math.Log1p(value / slight) }
