package framing

import (
	"math"

	"talkerd/cca"
	"talkerd/cca/change"
	"talkerd/internal/vec"
	"talkerd/picture"
)

// The log odds of talking that one picture gives, for each unit of level. They
// are near what logistic regression finds, alike on real footage and drawn figures.
const (
	lipsWeight, gestureWeight = 0.5, 0.3
	// Listeners turn, swivel and walk by, so sideways motion of the whole head counts against.
	sidewaysWeight = -0.15
	heatWeight     = 0.4
)

const (
	// Motion counts in full up to these levels, and beyond them by its logarithm:
	// of the lips in pixels a picture, of the body in head widths a picture.
	slightLips, slightGesture, slightSideways = 0.07, 0.003, 0.01
	// slightShare is the same for a figure's share of a map.
	slightShare = 0.05
	// fullTrust is the canonical correlation at which the heat counts in full. Chance gives about a tenth of it.
	fullTrust = 0.3
)

// Movement is what the cue cca found between two pictures.
type Movement struct {
	Before, After *picture.Picture
	Motion        cca.Motion
	// Heat is where motion has followed the sound, and Trust the correlation that it rests on.
	Heat  *picture.Map
	Trust float64
}

// Weigh takes in how the people have just moved.
func (f *Framer) Weigh(m Movement) {
	trust := min(m.Trust/fullTrust, 1)
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		c.motion = f.liveliness(c, m)/(1+trust) + heatWeight*trust*level(c.share(m.Heat), slightShare)
	}
	f.weighed = true
}

// liveliness returns the log odds that someone who moves so is talking, whatever the sound.
func (f *Framer) liveliness(c *candidate, m Movement) float64 {
	const pixels = picture.Width / change.Width // in one of Motion's units
	width := (c.Head[2] - c.Head[0]) * change.Width
	across, down := m.Motion.Velocity.X.MeanIn(c.Head), m.Motion.Velocity.Y.MeanIn(c.Head)
	lips := 0.0
	if (across != 0 || down != 0) && c.prior > 0.1 {
		lips = f.lips.Measure(m.Before, m.After, c.Head, float32(pixels*across), float32(pixels*down))
	}
	return lipsWeight*level(lips, slightLips) +
		gestureWeight*level(m.Motion.Jolt.MeanIn(c.Trunk())/width, slightGesture) +
		sidewaysWeight*level(math.Abs(across)/width, slightSideways)
}

// share returns how much of m, which may be nil, lies on the head and trunk.
func (c *candidate) share(m *picture.Map) float64 {
	const faint = 1e-4 // the sum of a map that has faded away
	if m == nil {
		return 0
	}
	return (m.SumIn(c.Face()) + 0.5*m.SumIn(c.Trunk())) / (float64(vec.Sum(m.V)) + faint)
}

func level(value, slight float64) float64 { return math.Log1p(value / slight) }
