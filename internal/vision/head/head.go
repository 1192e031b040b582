// Package head finds heads in a picture, from any side. Its brightness, colour
// and recent change go in; each head's place, size and posture come out.
//
// The detector is a small U-Net that marks centres (Zhou, Wang and Krähenbühl
// 2019). It is trained on the drawn people of tools/sketches, and on no photograph.
package head

import (
	"math"

	"talkerd/internal/vision/change"
	"talkerd/picture"
)

const (
	// Metres is the length that a head's Size stands for: its width with hair.
	Metres = 0.19
	// MouthRow is how far down a head's box the mouth is.
	MouthRow = 0.78
	// shape is a head's height over its width.
	shape = 1.2
	// Two heads are at least apart of their size from each other.
	apart = 0.7
)

// Head is one in the picture: its middle and its width, in cells of a change.View.
type Head struct{ X, Y, Size float64 }

// Box bounds the head in a picture of some aspect ratio.
func (h Head) Box(aspect float64) picture.Box {
	x, y, half := h.X/change.Width, h.Y/change.Height, h.Size/change.Width/2
	return picture.Box{x - half, y - shape*half*aspect, x + half, y + shape*half*aspect}
}

// Overlaps reports whether h and other are too close to be told apart.
func (h Head) Overlaps(other Head) bool {
	return math.Hypot(h.X-other.X, (h.Y-other.Y)/shape) < apart*max(h.Size, other.Size)
}

// Covers reports whether other lies where the trunk and hands of h's owner are.
func (h Head) Covers(other Head) bool {
	below := (other.Y - h.Y) / h.Size
	return below > 0.5 && below < 4 && math.Abs(other.X-h.X) < 1.3*h.Size
}
