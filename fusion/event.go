package fusion

import "time"

// EventVersion is the version of the events' JSON.
const EventVersion = 1

// EventType says what happened.
type EventType string

// The types of event.
const (
	// New starts a turn.
	New EventType = "new"
	// Update says that a turn's zone or speaker changed.
	Update EventType = "update"
	// End ends a turn.
	End EventType = "end"
	// Merge says that two speaker ids proved to be one person.
	Merge EventType = "merge"
)

// Event is one entry in the record of a room's turns. Room, Seq, Epoch and
// Time are left to whoever keeps that record.
type Event struct {
	V    int       `json:"v"`
	Type EventType `json:"type"`
	Room string    `json:"room"`
	// ID names the turn. A merge has none.
	ID    string    `json:"id,omitempty"`
	Seq   uint64    `json:"seq"`
	Epoch string    `json:"epoch"`
	Time  time.Time `json:"time"`
	Frame
	// Duration is how long the turn's speech lasted, in seconds, on an end.
	Duration Measure `json:"duration,omitzero"`
	// Merged is the id that is given up in favour of Speaker, on a merge.
	Merged string `json:"merged,omitempty"`
}

// Activity is what can be heard in a room.
type Activity string

// The activities.
const (
	Silence   Activity = "silence"
	Talking   Activity = "talking"
	Crosstalk Activity = "crosstalk"
	FarEnd    Activity = "far_end"
)

// State is what a camera should follow: the activity, and the turn's holder and their zone.
type State struct {
	Activity Activity `json:"activity"`
	Speaker  string   `json:"speaker,omitempty"`
	Zone     string   `json:"zone,omitempty"`
}
