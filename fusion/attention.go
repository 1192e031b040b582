package fusion

import (
	"math"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/floor"
)

const (
	// takeover is how many times more active than the dominant talker another must be to displace them.
	takeover = 1.4
	// crosstalkShare is the activity of a second talker, relative to the first, that makes crosstalk.
	crosstalkShare = 0.3
	// areaGrace is how far, in metres, a talker may be measured outside the area and still be in it.
	areaGrace = 0.1
	// strangerMemory is how long, in seconds, speech that cannot be placed is put
	// down to a source outside the room's talk, once one has been heard.
	strangerMemory = 5.0
	// patience is how many frames of speech may go unplaced before they are
	// reported without a place, where some speech is not to be reported.
	patience = 5
	// presence is the least activity with which a track starts speech beside a stranger.
	presence = 6.0
)

// Attention decides, frame by frame, whether a talker of the room is speaking, and which track is theirs.
type Attention struct {
	area    floor.Polygon
	zones   Zones
	bearing bool
	// selective says that the array can tell speech that is not to be reported.
	selective bool
	hangover  float64

	dominant ekf.Track
	// lastWord and lastStranger are the media times of the latest speech from the room and from elsewhere.
	lastWord, lastStranger float64
	unplaced               int
}

// Focus is the outcome for one frame.
type Focus struct {
	// Speaking says that a talker of the room spoke within the hangover, and Quiet how many seconds ago.
	Speaking bool
	Quiet    float64
	// Fresh says that this frame's speech is theirs.
	Fresh     bool
	Crosstalk bool
	// Track is the dominant talker's, or nil. The next frame overwrites it.
	Track *ekf.Track
}

// NewAttention returns an Attention that passes over speech outside area, which may
// be nil, and in ignore zones. observes is what the array can measure.
// Speech outlasts its last word by hangover seconds.
func NewAttention(area floor.Polygon, zones Zones, observes array.Observability, hangover float64) *Attention {
	bearing, position := observes >= array.Bearing, observes == array.Position
	a := &Attention{area: area, zones: zones, bearing: bearing, selective: position && area != nil, hangover: hangover}
	for _, zone := range zones {
		a.selective = a.selective || zone.Ignore && bearing
	}
	a.Reset()
	return a
}

// Reset forgets who was speaking.
func (a *Attention) Reset() {
	a.dominant, a.lastWord, a.lastStranger, a.unplaced = ekf.Track{}, math.Inf(-1), math.Inf(-1), 0
}

// Place returns what a track says of where its talker is.
func (a *Attention) Place(track *ekf.Track) Place {
	if track == nil {
		return Place{}
	}
	return Place{Point: floor.Below(track.Position), Located: track.Located, Azimuth: Measure{track.Azimuth, a.bearing}}
}

// Attend takes in the frame that ends at media time t: whether it held speech,
// the media time at which that last sounded, and the tracks, the most active first.
func (a *Attention) Attend(t float64, speech bool, spoken float64, tracks []ekf.Track) Focus {
	var first, second, held *ekf.Track
	for i := range tracks {
		track := &tracks[i]
		switch {
		case !a.wanted(track):
			if track.Heard && i == 0 {
				a.lastStranger = t
			}
			continue
		case first == nil:
			first = track
		case second == nil:
			second = track
		}
		if track.ID == a.dominant.ID {
			held = track
		}
	}
	speaking := t-a.lastWord <= a.hangover+FramePeriod
	if held != nil && held != first && first.Activity < takeover*held.Activity {
		first, second = held, first
	}

	fresh := speech && a.ours(t, first, speaking)
	if fresh {
		a.lastWord = spoken
	}
	if t-a.lastWord > a.hangover+tick {
		a.dominant = ekf.Track{}
		if !speech && t-spoken > strangerMemory {
			a.unplaced = 0
		}
		return Focus{}
	}
	focus := Focus{Speaking: true, Quiet: t - a.lastWord, Fresh: fresh}
	if first != nil && (first.Heard || first == held) {
		a.dominant = *first
	}
	if a.dominant.ID != 0 {
		focus.Track = &a.dominant
		focus.Crosstalk = second != nil && second.Activity > max(crosstalkShare*first.Activity, presence)
	}
	return focus
}

// ours reports whether this frame's speech is from a talker of the room, of whom best is the likeliest.
func (a *Attention) ours(t float64, best *ekf.Track, speaking bool) bool {
	strangers := t-a.lastStranger < strangerMemory
	switch {
	case best != nil && best.Heard:
		a.unplaced = 0
		return !strangers || best.Activity > presence
	case strangers:
		return false
	case speaking || !a.selective:
		return true
	default:
		a.unplaced++
		return a.unplaced > patience
	}
}

func (a *Attention) wanted(track *ekf.Track) bool {
	place := a.Place(track)
	outside := a.area != nil && place.Located && a.area.Distance(place.Point) > max(areaGrace, track.Sigma)
	return !outside && !a.zones.Ignores(place)
}
