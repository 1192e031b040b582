package pipeline

import (
	"talkerd/fusion"
	"talkerd/picture"
)

// seen is what the camera says of one frame.
type seen struct {
	// Picture is the new picture, if there is one that can be trusted.
	Picture *picture.Picture
	// Fault says why pictures are not being used, or is empty.
	Fault string
}

// seeing is the path from pictures to the talker's box.
type seeing struct{ out seen }

func newSeeing(Room) *seeing { return &seeing{} }

// watch takes in the frame that ends at media time t.
func (s *seeing) watch(_ float64, pic *picture.Picture, _ *heard) *seen {
	s.out.Picture = pic
	return &s.out
}

// frame adds the talker's box to the evidence.
func (s *seeing) frame(_ float64, _ *heard, _ *identity, _ *fusion.Evidence) {}

// Heatmap returns the latest heatmap, or nil. The next step overwrites it.
func (p *Pipeline) Heatmap() *picture.Map { return nil }
