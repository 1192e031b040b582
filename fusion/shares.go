package fusion

import (
	"cmp"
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

// shares lists everyone who spoke, the dominant speaker first.
func (r *recentTalk) shares() []Share {
	frames, total := map[string]float64{}, 0.0
	for _, speaker := range r.speakers {
		if speaker != "" {
			frames[speaker]++
			total++
		}
	}
	shares := make([]Share, 0, len(frames))
	for speaker, n := range frames {
		shares = append(shares, Share{Speaker: speaker, Seconds: round(n*FramePeriod, 1), Share: round(n/total, 3)})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Speaker, b.Speaker))
	})
	return shares
}
