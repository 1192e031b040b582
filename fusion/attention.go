package fusion

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/floor"
)

const (
	// takeover is how many times more active than the dominant talker another must be to displace them.
	takeover = 1.4
	// crosstalkShare is the activity of a second talker, relative to the first, that makes crosstalk.
	crosstalkShare = 0.3
	// strangerMemory is how long, in seconds, speech that cannot be placed is put
	// down to a source outside the room's talk, once one has been heard.
	strangerMemory = 20.0
	// strangerPause is how long, in seconds, that source must have been quiet for speech under a noise to be the room's.
	strangerPause = 0.35
	// patience is how many frames of speech may go unplaced, where some speech is not to be reported,
	// before they are reported without a place; or, once a stranger has been heard, before a noise excuses them no more.
	patience = 5
	// stale is how long, in seconds, the dominant talker's place outlasts their track.
	stale = 1.0
	// sure is the confidence from which a track is believed to be a source at all.
	sure = 0.45
	// plain is the confidence of a talker who is heard so well that, for as long, speech which cannot be placed is not from the room.
	plain = 0.9
)

// Attention decides, frame by frame, whether a talker of the room is speaking, and which track is theirs.
type Attention struct {
	centroid r2.Vec
	area     floor.Polygon
	zones    Zones
	bearing  bool
	// selective says that the array can tell speech that is not to be reported.
	selective bool
	hangover  float64

	dominant ekf.Track
	others   []ekf.Track
	// lastWord and lastStranger are the media times of the latest speech from the room and from elsewhere.
	lastWord, lastStranger float64
	// lastPlain is that of the latest talker who was heard plainly, and lastTrack that of dominant.
	lastPlain, lastTrack float64
	unplaced             int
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
	// Others are the room's other talkers who speak at the same time, strongest first. The next frame overwrites them.
	Others []ekf.Track
}

// NewAttention returns an Attention that passes over speech outside area, which may
// be nil, and in ignore zones. observes is what the array at centroid can measure.
// Speech outlasts its last word by hangover seconds.
func NewAttention(area floor.Polygon, zones Zones, centroid r2.Vec, observes array.Observability, hangover float64) *Attention {
	bearing, position := observes >= array.Bearing, observes == array.Position
	a := &Attention{centroid: centroid, area: area, zones: zones, bearing: bearing, selective: position && area != nil, hangover: hangover}
	for _, zone := range zones {
		a.selective = a.selective || zone.Ignore && bearing
	}
	a.Reset()
	return a
}

// Reset forgets who was speaking.
func (a *Attention) Reset() {
	a.dominant, a.lastWord, a.unplaced = ekf.Track{}, math.Inf(-1), 0
	a.lastStranger, a.lastPlain = math.Inf(-1), math.Inf(-1)
}

// Place returns what a track says of where its talker is.
func (a *Attention) Place(track *ekf.Track) Place {
	if track == nil {
		return Place{}
	}
	return Place{Point: floor.Below(track.Position), Located: track.Located, Azimuth: Measure{track.Azimuth, a.bearing}}
}

// scene sorts one frame's tracks.
type scene struct {
	// first and second are the likeliest talkers of the room, and held is the one who was dominant. Each may be nil.
	first, second, held *ekf.Track
	// masked says that a noise in the room was heard, which may hide a talker.
	masked bool
}

// Sound is what was heard in one frame.
type Sound struct {
	// Speech says that it held a voice, and Spoken is the media time at which one last sounded.
	Speech bool
	Spoken float64
	// Placeable says that enough microphones work for a voice to be placed.
	Placeable bool
	// Tracks are the sources, the most active first.
	Tracks []ekf.Track
	// People are where on the floor a camera sees someone.
	People []r2.Vec
}

// Attend takes in the frame that ends at media time t.
func (a *Attention) Attend(t float64, sound Sound) Focus {
	s := a.sort(t, sound)
	fresh := sound.Speech && (!sound.Placeable || a.ours(t, s))
	if fresh {
		a.lastWord = sound.Spoken
	}
	if t-a.lastWord > a.hangover+tick {
		a.dominant = ekf.Track{}
		if !sound.Speech && t-sound.Spoken > strangerMemory {
			a.unplaced = 0
		}
		return Focus{}
	}
	focus := Focus{Speaking: true, Quiet: t - a.lastWord, Fresh: fresh}
	if s.first != nil && (s.first.Heard || s.first == s.held) {
		a.dominant, a.lastTrack = *s.first, t
		if a.dominant.Confidence > plain {
			a.lastPlain = t
		}
	}
	if t-a.lastTrack > stale {
		a.dominant = ekf.Track{}
	}
	if a.dominant.ID != 0 && (s.first != nil || a.dominant.Confidence > sure) {
		focus.Track = &a.dominant
		focus.Crosstalk = s.second != nil && s.second.Confidence > sure && s.second.Activity > crosstalkShare*s.first.Activity
		if focus.Crosstalk {
			a.others = append(a.others[:0], *s.second)
			focus.Others = a.others
		}
	}
	return focus
}

// sort finds the room's talkers among the tracks, and notes any stranger.
func (a *Attention) sort(t float64, sound Sound) (s scene) {
	for i := range sound.Tracks {
		track := &sound.Tracks[i]
		switch {
		case !a.wanted(track, sound.People):
			if track.Heard && !track.Noise && track.Confidence > sure {
				a.lastStranger = t
			}
			continue
		case track.Noise:
			s.masked = s.masked || track.Heard
			continue
		case s.first == nil:
			s.first = track
		case s.second == nil:
			s.second = track
		}
		if track.ID == a.dominant.ID {
			s.held = track
		}
	}
	if s.held != nil && s.held != s.first && s.first.Activity < takeover*s.held.Activity {
		s.first, s.second = s.held, s.first
	}
	return s
}

// ours reports whether this frame's speech is from a talker of the room.
func (a *Attention) ours(t float64, s scene) bool {
	speaking, wary := t-a.lastWord <= a.hangover+FramePeriod, t-a.lastStranger < strangerMemory
	switch {
	case s.first != nil && s.first.Heard:
		a.unplaced = 0
		return !wary || s.first.Confidence > sure || s.first == s.held
	case wary:
		a.unplaced++
		return speaking && s.masked && t-a.lastStranger > strangerPause && a.unplaced <= patience
	case !a.selective, speaking && s.masked:
		return true
	case t-a.lastPlain < strangerMemory && !s.masked:
		return false
	case speaking:
		return true
	default:
		a.unplaced++
		return a.unplaced > patience
	}
}
