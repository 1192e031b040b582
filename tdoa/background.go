package tdoa

import "talkerd/internal/dsp/vec"

const (
	// backgroundMemory is the share of the background that outlasts a quiet frame.
	backgroundMemory = 0.95
	// learnt is the number of quiet frames after which the background is known.
	learnt = 12
)

// Background is the signature of a room's steady sources, such as a fan. Bins at
// the noise floor count for little, but between words they are all there is.
type Background struct {
	signature *Signature
	frames    int
	// usual is how much of it a quiet frame holds before scaling, on an average of which weight is the fading count.
	usual, weight float32
}

// NewBackground returns the background of a room that has not been heard.
func NewBackground(pairs []Pair) *Background { return &Background{signature: NewSignature(pairs)} }

// Known reports whether it has heard enough quiet frames.
func (b *Background) Known() bool { return b.frames >= learnt }

// Learn takes in a frame with nothing over the noise floor.
func (b *Background) Learn(c *Correlation) {
	if b.frames++; b.frames > 1 {
		const recent = 0.7 // the share falls as the signature sharpens
		b.weight = recent*b.weight + 1
		b.usual += (b.signature.share(c)*vec.Sum(c.scale) - b.usual) / b.weight
	}
	b.signature.Learn(c, backgroundMemory)
}

// Remove takes the background out of c. It takes no more than a quiet frame
// holds, so that someone who speaks from where a fan stands is still heard.
func (b *Background) Remove(c *Correlation) {
	b.signature.subtract(c, min(b.signature.share(c), b.usual/(vec.Sum(c.scale)+tiny)))
}
