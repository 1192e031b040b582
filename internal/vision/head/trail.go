package head

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/picture"
)

// trailSeconds is the time in which a change fades by a factor of e.
const trailSeconds = 0.7

// Trail is a motion history image (Bobick and Davis 2001): how lately each place has changed, from 0 to 1.
type Trail struct {
	*picture.Map
	t float64
}

// NewTrail returns the Trail of no pictures.
func NewTrail() *Trail { return &Trail{Map: picture.NewMap(change.Width, change.Height)} }

// Add takes in the next picture.
func (t *Trail) Add(view *change.View) {
	const tiny = 1e-6 // keeps fading values out of the slow subnormal range
	vec.Affine(t.V, t.V, float32(math.Exp(-math.Abs(view.T-t.t)/trailSeconds)), tiny)
	vec.Greater(t.V, view.Change.V, t.V)
	t.t = view.T
}
