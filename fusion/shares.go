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
	Seconds float64 `json:"seconds"`
	// Share is the speaker's fraction of all that was said, from 0 to 1.
	Share float64 `json:"share"`
}

// recentTalk remembers who spoke in each frame of the last ShareWindow seconds.
type recentTalk struct {
	speakers [ShareWindow / FramePeriod]string
	next     int
}

func (r *recentTalk) add(speaker string) {
	r.speakers[r.next] = speaker
	r.next = (r.next + 1) % len(r.speakers)
}

func (r *recentTalk) rename(from, to string) {
	for i, speaker := range r.speakers {
		if speaker == from {
			r.speakers[i] = to
		}
	}
}

func (r *recentTalk) shares() []Share {
	seconds := map[string]float64{}
	for _, speaker := range r.speakers {
		if speaker != "" {
			seconds[speaker] += FramePeriod
		}
	}
	return Shares(seconds)
}

// Shares lists speakers who talked for so many seconds each, the dominant speaker first.
func Shares(seconds map[string]float64) []Share {
	speakers, total := slices.Sorted(maps.Keys(seconds)), 0.0
	for _, speaker := range speakers {
		total += seconds[speaker]
	}
	shares := make([]Share, 0, len(speakers))
	for _, speaker := range speakers {
		shares = append(shares, Share{Speaker: speaker, Seconds: round(seconds[speaker], 1), Share: round(seconds[speaker]/total, 3)})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Speaker, b.Speaker))
	})
	return shares
}
