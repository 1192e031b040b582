package pipeline

import (
	"math"

	"talkerd/fusion"
	"talkerd/fusion/people"
	"talkerd/picture"
)

// Hindsight is the diarization of everything that a pipeline has taken in.
type Hindsight struct {
	// Spans are in order of their starts, and overlap where two talk at once.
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
	// Name is their enrolled one, if that is sure.
	Name string `json:"name,omitempty"`
	// Seconds is how long they talked, and Turns how often they took the floor.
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
func (p *Pipeline) Hindsight() Hindsight {
	var h Hindsight
	spans, speakers := p.who.table.Offline()
	for _, span := range spans {
		h.Spans = append(h.Spans, Span{Start: span.Start, End: span.End, Speaker: p.decider.SpeakerID(span.Speaker)})
	}
	for _, speaker := range speakers {
		h.Speakers = append(h.Speakers, p.sumUp(speaker, spans))
	}
	return h
}

func (p *Pipeline) sumUp(speaker people.Speaker, spans []people.Span) Speaker {
	thousandths := func(x float64) float64 { return math.Round(1000*x) / 1000 }
	s := Speaker{ID: p.decider.SpeakerID(speaker.Speaker), Name: speaker.Name, Blob: speaker.Blob}
	for _, span := range spans {
		if span.Speaker == speaker.Speaker {
			s.Seconds, s.Turns = thousandths(s.Seconds+span.End-span.Start), s.Turns+1
		}
	}
	for i, edge := range speaker.Box {
		s.Box[i] = thousandths(edge)
	}
	home := p.placeOf(speaker.Place)
	if home.Located {
		s.X, s.Y = fusion.Measured(thousandths(home.Point.X)), fusion.Measured(thousandths(home.Point.Y))
	}
	if home.Azimuth.Known {
		s.Azimuth = fusion.Measured(math.Mod(math.Round(10*home.Azimuth.Value)/10, 360))
	}
	return s
}
