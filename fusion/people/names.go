package people

import (
	"math"

	"talkerd/internal/speech/embedding"
)

const (
	// A name is given when it is as probable as sure. A wrong name is far worse than none.
	sure = 0.9
	// strangerShare of those who speak are taken to be none of the enrolled, however many those are.
	strangerShare = 0.3
)

// Enrolled is someone who is known by name.
type Enrolled struct {
	Name  string
	Voice embedding.Voice
}

// name returns the enrolled name of a voice if that has at least some probability, or else "".
func (t *Table) name(voice embedding.Voice, least float64) string {
	enrolled := t.options.Enrolled
	name, best, total := "", 0.0, strangerShare/(1-strangerShare)*float64(len(enrolled))
	for i := range enrolled {
		ratio := math.Exp(t.options.Scoring.Enrolled.LLR(voice, enrolled[i].Voice))
		if total += ratio; ratio > best {
			name, best = enrolled[i].Name, ratio
		}
	}
	if best < least*total {
		return ""
	}
	return name
}
