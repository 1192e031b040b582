package source

import (
	"slices"
	"time"
)

const (
	// A Clock remembers the promptest arrival in each of the last few spells of
	// traffic. Half a second of them outlasts a keyframe's delay, yet follows a
	// camera whose timestamps run a fifth slow to about 0.1 s.
	spells      = 5
	spellLength = 100 * time.Millisecond

	// longestDelay is more than any delivery can take without the source being
	// given up, so a longer one means that the timestamps jumped back.
	longestDelay = 2 * SilenceLimit
)

// Clock turns a source's own timestamps into times on this host's clock. It
// believes only their spacing, and only briefly: nothing arrives before it is
// captured, so the promptest recent arrival gives the offset between the two
// clocks. Jitter and stalls are thus removed, and drift is followed.
//
// The zero value is ready for use.
type Clock struct {
	origins    []time.Time // for each spell, the earliest that timestamp 0 can have been
	spellStart time.Time
}

// Captured returns when the data stamped with stamp, which arrived at the given time, was captured.
func (c *Clock) Captured(stamp time.Duration, arrived time.Time) time.Time {
	origin := arrived.Add(-stamp)
	if len(c.origins) > 0 && origin.Sub(c.origin()) > longestDelay {
		c.origins = c.origins[:0]
	}
	last := len(c.origins) - 1
	switch {
	case last < 0 || arrived.Sub(c.spellStart) >= spellLength*9/10: // Blocks and pictures come about once a spell.
		if len(c.origins) == spells {
			c.origins = slices.Delete(c.origins, 0, 1)
		}
		c.origins, c.spellStart = append(c.origins, origin), arrived
	case origin.Before(c.origins[last]):
		c.origins[last] = origin
	}
	return c.origin().Add(stamp)
}

func (c *Clock) origin() time.Time { return slices.MinFunc(c.origins, time.Time.Compare) }

// Seconds converts seconds to a duration.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
