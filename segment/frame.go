package segment

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech"
	"talkerd/internal/speech/embedding"
	"talkerd/segment/blob"
	"talkerd/segment/place"
)

// FrameSeconds is the length of a frame.
const FrameSeconds = float64(spectrum.BlockSize) / spectrum.Rate

// Frame is 0.1 s during which someone is speaking. Any of its streams may be missing.
type Frame struct {
	// Tick counts frames, silent ones too, from 0.
	Tick int
	// Resumes says that the speech starts again in it after a breath.
	Resumes bool
	Voice   embedding.Voice
	Place   place.Fix
	// Given is the id that it was given live, or 0.
	Given int
	// Figures are the people in view.
	Figures Figures
	// Motion is the difference image, if there was a new picture.
	Motion *blob.Motion
	// MFCCs are those of each hop of speech, without c0. Only Options.Vajaria reads them.
	MFCCs [][speech.Coefficients - 1]float32
}

// Figure is a body that the camera follows, and the LLR of one frame if it is the speaker's.
type Figure struct {
	ID  int32
	LLR float32
}

// Boundary says what lies between two frames of speech.
type Boundary int

// The boundaries, from the one at which a change of speaker is least likely.
const (
	// Followed frames are adjacent, and the array follows one source through them.
	Followed Boundary = iota
	// Unbroken frames are adjacent, with no place to go by.
	Unbroken
	// Breath is a short gap, in which another may take the floor though the hangover bridges it.
	Breath
	// Paused frames have silence between them.
	Paused
	// Moved frames are adjacent, but on different tracks: another talker has cut in, or the array has slipped.
	Moved
)

// Between returns the boundary between a frame and the next with speech.
func Between(a, b *Frame) Boundary {
	placed := a.Place.Known && b.Place.Known
	switch {
	case b.Tick != a.Tick+1:
		return Paused
	case placed && a.Place.Track != b.Place.Track:
		return Moved
	case b.Resumes:
		return Breath
	case placed:
		return Followed
	}
	return Unbroken
}

// Cost returns the log odds against the floor's passing to one given person at b.
func (b Boundary) Cost() float64 {
	return [...]float64{Followed: 10, Unbroken: 6, Breath: 3, Paused: 1, Moved: 1}[b]
}
