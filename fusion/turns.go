package fusion

import (
	"math"
	"strconv"

	"talkerd/floor"
)

const (
	// Two must talk at once for crosstalkDwell seconds before the state says so. It takes
	// crosstalkFade to wear off, since even then one of them is often the only one heard.
	crosstalkDwell, crosstalkFade = 0.5, 1.5
	// farEndDwell is how long, in seconds, the loudspeakers must talk before the state says so.
	farEndDwell = 0.2
	// settling is the start of a turn, in seconds, during which a change of
	// speaker corrects the first guess, and is no change of turn.
	settling = 0.7
	// Nobody goes leapMetres, or leapDegrees round the array, from one frame to the next.
	leapMetres, leapDegrees = 0.5, 20.0
	// tick is less than any difference between media times that counts, in seconds.
	tick = 1e-6
)

// turn is one talker's hold on the floor.
type turn struct {
	id string
	// start and lastWord are the media times between which the holder spoke.
	start, lastWord float64
	// frame is the holder's latest, with the speaker and zone that were announced.
	frame Frame
}

// turns follows who holds the floor.
type turns struct {
	prefix   string
	zones    Zones
	settings TurnSettings

	count int
	open  bool
	turn  turn
	// The frames of speech, of a rival and of another zone that have come in a row.
	speech, rival, zone run
	// silentSince is the media time of the last frame with speech.
	silentSince       float64
	crosstalk, farEnd latch
}

// step appends the events that a frame causes.
func (ts *turns) step(events []Event, frame Frame, evidence Evidence) []Event {
	t := frame.T
	ts.crosstalk.follow(frame.Speaking && evidence.Crosstalk || len(frame.Others) > 0, crosstalkDwell, crosstalkFade)
	ts.farEnd.follow(evidence.FarEnd, farEndDwell, ts.settings.End)
	if !frame.Speaking {
		ts.speech, ts.rival, ts.zone = run{}, run{}, run{}
		if ts.open && t-ts.silentSince+tick >= ts.settings.End {
			events = ts.end(events, t)
		}
		return events
	}
	ts.silentSince = t
	spoken := ts.speech.hold("", t)
	switch {
	case !ts.open:
		if spoken >= ts.settings.Announce {
			events = ts.begin(events, frame, ts.speech.since, evidence)
		}
	case ts.unsettled(frame):
	case frame.Speaker == ts.turn.frame.Speaker || frame.Speaker == "":
		events = ts.carryOn(events, frame, evidence)
	case ts.turn.frame.Speaker == "" || t-ts.turn.start <= settling && ts.speech.since <= ts.turn.start:
		ts.turn.frame, ts.turn.lastWord = frame, t-evidence.Quiet
		events = append(events, ts.event(Update, t))
	default:
		events = ts.challenge(events, frame, evidence)
	}
	return events
}

// unsettled reports whether a frame may be the first of another talker, whose id has yet to
// come: it names no rival, but follows a silence with no name, or is at another place.
func (ts *turns) unsettled(frame Frame) bool {
	held := ts.turn.frame
	if held.Speaker == "" || frame.Speaker != "" && frame.Speaker != held.Speaker || frame.T > max(ts.turn.lastWord, ts.speech.since)+settling {
		return false
	}
	if frame.Speaker == "" && ts.speech.since > ts.turn.lastWord {
		return true
	}
	if held.X.Known && frame.X.Known {
		return math.Hypot(frame.X.Value-held.X.Value, frame.Y.Value-held.Y.Value) > leapMetres
	}
	return held.Azimuth.Known && frame.Azimuth.Known && math.Abs(floor.Turn(held.Azimuth.Value, frame.Azimuth.Value)) > leapDegrees
}

// carryOn follows the holder, and announces a change of zone once it has lasted.
func (ts *turns) carryOn(events []Event, frame Frame, evidence Evidence) []Event {
	held := ts.turn.frame
	placed := held.X.Known || held.Azimuth.Known && !evidence.Place.Located
	zone := held.Zone
	switch {
	case !placed:
		zone = frame.Zone
	case evidence.Place.Located || evidence.Place.Azimuth.Known && !held.X.Known:
		kept := ts.zones.Keep(held.Zone, evidence.Place)
		if ts.zone.hold(kept, frame.T) >= ts.settings.Switch {
			zone = kept
		}
	default:
		frame.X, frame.Y, frame.Sigma, frame.Azimuth = held.X, held.Y, held.Sigma, held.Azimuth
	}
	frame.Speaker, frame.Zone = held.Speaker, zone
	ts.turn.frame, ts.turn.lastWord, ts.rival = frame, frame.T-evidence.Quiet, run{}
	if zone != held.Zone {
		events = append(events, ts.event(Update, frame.T))
	}
	return events
}

// challenge hands the turn to another talker: at once if the holder had fallen
// silent before they began, and otherwise when they have kept talking.
func (ts *turns) challenge(events []Event, frame Frame, evidence Evidence) []Event {
	needed := ts.settings.Switch
	talked := ts.rival.hold(frame.Speaker, frame.T) - evidence.Quiet
	if ts.speech.since > ts.turn.lastWord {
		needed = min(needed, ts.settings.Announce+FramePeriod)
	}
	if talked < needed {
		return events
	}
	return ts.begin(ts.end(events, frame.T), frame, ts.rival.since, evidence)
}

func (ts *turns) begin(events []Event, frame Frame, start float64, evidence Evidence) []Event {
	ts.count++
	ts.open, ts.rival, ts.zone = true, run{}, run{}
	ts.turn = turn{id: ts.prefix + "-t" + strconv.Itoa(ts.count), start: start, lastWord: frame.T - evidence.Quiet, frame: frame}
	return append(events, ts.event(New, frame.T))
}

func (ts *turns) end(events []Event, t float64) []Event {
	ts.open = false
	event := ts.event(End, t)
	event.Speaking = false
	event.Duration = Measured(round(max(ts.turn.lastWord-ts.turn.start, FramePeriod), 1))
	return append(events, event)
}

// merge appends the event that joins two ids, and renames the holder if it is theirs that goes.
func (ts *turns) merge(events []Event, t float64, from, into string) []Event {
	events = append(events, Event{V: EventVersion, Type: Merge, Frame: Frame{T: t, Speaker: into}, Merged: from})
	if ts.open && ts.turn.frame.Speaker == from {
		ts.turn.frame.Speaker = into
		events = append(events, ts.event(Update, t))
	}
	return events
}

func (ts *turns) interrupt(t float64) []Event {
	ts.speech, ts.crosstalk, ts.farEnd = run{}, latch{}, latch{}
	if !ts.open {
		return nil
	}
	return ts.end(nil, t)
}

func (ts *turns) event(kind EventType, t float64) Event {
	event := Event{V: EventVersion, Type: kind, ID: ts.turn.id, Frame: ts.turn.frame}
	event.T = t
	return event
}

func (ts *turns) state() State {
	switch {
	case ts.open && ts.crosstalk.on:
		return State{Crosstalk, ts.turn.frame.Speaker, ts.turn.frame.Zone}
	case ts.open:
		return State{Talking, ts.turn.frame.Speaker, ts.turn.frame.Zone}
	case ts.farEnd.on:
		return State{Activity: FarEnd}
	default:
		return State{Activity: Silence}
	}
}
