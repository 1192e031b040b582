package fusion

import (
	"cmp"
	"maps"
	"slices"
)

// ShareWindow is the time over which shares of the talk are counted, in seconds.
const ShareWindow = 300

// Share is one speaker's part in the talk of the last ShareWindow seconds.
type Share struct {
	Speaker string  `json:"speaker"`
	Name    string  `json:"name,omitempty"`
	Seconds float64 `json:"seconds"`
	// Share is the speaker's fraction of all that was said, from 0 to 1.
	Share float64 `json:"share"`
}

// recentTalk remembers the dominant talker of each frame of the last ShareWindow seconds.
type recentTalk struct {
	frames [ShareWindow / FramePeriod]struct{ speaker, name string }
	next   int
}

func (r *recentTalk) add(frame Frame) {
	r.frames[r.next].speaker, r.frames[r.next].name = frame.Speaker, frame.Name
	r.next = (r.next + 1) % len(r.frames)
}

func (r *recentTalk) rename(from, to string) {
	for i := range r.frames {
		if r.frames[i].speaker == from {
			r.frames[i].speaker = to
		}
	}
}

func (r *recentTalk) shares() []Share {
	seconds, names := map[string]float64{}, map[string]string{}
	for i := range r.frames {
		if frame := r.frames[(r.next+i)%len(r.frames)]; frame.speaker != "" {
			seconds[frame.speaker] += FramePeriod
			names[frame.speaker] = frame.name
		}
	}
	return Shares(seconds, names)
}

// Shares lists speakers who talked for so many seconds each, with any names that they have, the dominant speaker first.
func Shares(seconds map[string]float64, names map[string]string) []Share {
	speakers, total := slices.Sorted(maps.Keys(seconds)), 0.0
	for _, speaker := range speakers {
		total += seconds[speaker]
	}
	shares := make([]Share, 0, len(speakers))
	for _, speaker := range speakers {
		shares = append(shares, Share{
			Speaker: speaker, Name: names[speaker], Seconds: round(seconds[speaker], 1), Share: round(seconds[speaker]/total, 3),
		})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Speaker, b.Speaker))
	})
	return shares
}
