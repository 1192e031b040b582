package cluster

import (
	"slices"

	"talkerd/segment/blob"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

// MostSeats is how many of a speaker's places are remembered.
const MostSeats = 3

// halfKnown is the number of frames from which a room's voices are half known.
const halfKnown = 50.0

// Speaker is the model of one person.
type Speaker struct {
	// Voiced says that there is a model of their voice.
	Voiced bool
	// Blob is where they are in the picture.
	Blob blob.Blob
	// Seats are the last distinct places from which they spoke, the latest first.
	Seats []place.Fix
	// Restlessness is the probability that they next speak from somewhere else.
	Restlessness float64

	voice   voiceprint.Model
	gesture gesture
}

// speaker returns the model of g. With an array, its blob is that of all its frames, or of those at its latest place.
func (f *features) speaker(g *group, latest bool) *Speaker {
	f.model(g)
	s := &Speaker{Voiced: f.voices != nil, Blob: g.blob}
	if s.Voiced {
		s.voice.Fit(g.print, voiceprint.Speech{})
	}
	if g.blob.Map != nil {
		s.gesture, _ = f.learnGesture(g)
	}
	if !f.placed {
		return s
	}
	s.Restlessness = g.restlessness()
	var there blob.Moments
	for _, a := range slices.Backward(g.atoms) {
		known := slices.ContainsFunc(s.Seats, func(seat place.Fix) bool { return place.Near(seat, a.end) })
		if a.end.Known && !known && len(s.Seats) < MostSeats {
			s.Seats = append(s.Seats, a.end)
		}
		if f.motion != nil && (!latest || s.Seats != nil && place.Near(s.Seats[0], a.start)) {
			there.Add(f.moments(a.from, a.to))
		}
	}
	if there.Cells != nil {
		s.Blob = blob.Find(f.motion, there, f.whole)
	}
	return s
}

// Scorer holds one frame at a time against the speakers of a Result, and does not allocate. Its zero value serves a room with none.
type Scorer struct {
	space  *voiceprint.Space
	gain   float32
	frame  *Frame
	vector voiceprint.Speech
}

func (f *features) scorer() *Scorer {
	if f.voices == nil {
		return new(Scorer)
	}
	known := float32(len(f.frames)) / (float32(len(f.frames)) + halfKnown)
	return &Scorer{space: f.voices.Space, gain: known * f.voices.gain(), vector: voiceprint.Speech{Sum: make([]float32, f.voices.Size())}}
}

// Hear takes the frame that Score is about.
func (s *Scorer) Hear(frame *Frame) {
	if s.frame = frame; s.space != nil {
		s.vector = s.space.Embed(s.vector.Sum, &frame.Voice)
	}
}

// Score returns the frame's log odds, by voice and motion, of being speaker's rather than anyone's.
func (s *Scorer) Score(speaker *Speaker) float64 {
	odds := s.gain * speaker.voice.Score(s.vector)
	if s.frame.Seen && speaker.gesture.slope > 0 {
		odds += speaker.gesture.odds(level(speaker.Blob, s.frame))
	}
	return float64(odds)
}
