package pipeline

import (
	"talkerd/fusion"
	"talkerd/picture"
)

// identity is who talks in one frame.
type identity struct {
	// Number names the speaker, from 1, or is 0.
	Number     int
	Confidence float64
	Cues       fusion.Cues
	Merges     []fusion.Merger
}

// who is the path from voice, motion and place to a speaker.
type who struct{ out identity }

func newWho(Room, bool) *who { return &who{} }

// identify takes in the frame that ends at media time t.
func (w *who) identify(_ float64, sound *heard, _ *seen) *identity {
	w.out = identity{Confidence: 1}
	if sound.Track != nil {
		w.out.Number = sound.Track.ID
	}
	return &w.out
}

// Hindsight is the diarization of everything that a pipeline has taken in.
type Hindsight struct {
	Spans    []Span
	Speakers []Speaker
}

// Span is a stretch of one speaker's speech, in seconds of media time.
type Span struct {
	Start, End float64
	Speaker    string
}

// Speaker sums up one person.
type Speaker struct {
	ID string `json:"id"`
	// Seconds is how long they talked, and Turns how often.
	Seconds float64 `json:"seconds"`
	Turns   int     `json:"turns"`
	// X, Y and Azimuth are where they talked most.
	X       fusion.Measure `json:"x,omitzero"`
	Y       fusion.Measure `json:"y,omitzero"`
	Azimuth fusion.Measure `json:"azimuth,omitzero"`
	// Box frames Blob, their eigen-blob.
	Box  picture.Box  `json:"box,omitzero"`
	Blob *picture.Map `json:"-"`
}

// Hindsight diarizes all input so far. It needs Options.Hindsight.
func (p *Pipeline) Hindsight() Hindsight { return Hindsight{} }
