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
	// Update says that a turn's zone, speaker or name changed.
	Update EventType = "update"
	// End ends a turn.
	End EventType = "end"
	// Merge says that two speaker ids proved to be one person.
	Merge EventType = "merge"
)

// Event is one entry in the record of a room's turns. Room, Seq and Epoch are
// left to whoever keeps that record, and Time and Onset to Stamp.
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
	// Overlap is the seconds of that in which someone else spoke too.
	Overlap Measure `json:"overlap,omitzero"`
	// Onset is when the speech began, on a new. That is Elapsed seconds before Time.
	Onset   time.Time `json:"onset,omitzero"`
	Elapsed float64   `json:"-"`
	// Interrupted is the last turn's holder, on a new, if they were still speaking at the onset.
	Interrupted string `json:"interrupted,omitempty"`
	// Merged is the id that is given up in favour of Speaker, on a merge.
	Merged string `json:"merged,omitempty"`
}

// Stamp dates the event, whose frame was captured at the given time.
func (e *Event) Stamp(captured time.Time) {
	if e.Time = Timestamp(captured); e.Type == New {
		e.Onset = e.Time.Add(-Seconds(e.Elapsed))
	}
}

// Timestamp returns a time as it is published: in UTC, to the millisecond.
func Timestamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Seconds converts a span of media time, to the millisecond.
func Seconds(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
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
	Name     string   `json:"name,omitempty"`
	Zone     string   `json:"zone,omitempty"`
}
