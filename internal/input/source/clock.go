package source

import (
	"context"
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
	// given up, so a longer one means that the timestamps jumped.
	longestDelay = 2 * SilenceLimit

	// settling is how long a source may take to send what it had buffered. Drift is measured from then on.
	settling = 3 * time.Second
)

// Clock turns a source's own timestamps into times on this host's clock. It
// believes only their spacing, and only briefly: nothing arrives before it is
// captured, so the promptest recent arrival gives the offset between the two
// clocks. Jitter and stalls are thus removed, and drift is followed.
type Clock struct {
	trace      Trace
	origins    []time.Time // for each spell, the earliest that timestamp 0 can have been
	spellStart time.Time
	// settled is when drift began to be measured, and firstOrigin the origin then.
	settled, firstOrigin time.Time
}

// NewClock returns the clock of a source that runs under ctx, whose Trace is told of the drift.
func NewClock(ctx context.Context) *Clock { return &Clock{trace: TraceOf(ctx)} }

// Captured returns when the data stamped with stamp, which arrived at the given time, was captured.
func (c *Clock) Captured(stamp time.Duration, arrived time.Time) time.Time {
	origin := arrived.Add(-stamp)
	if len(c.origins) == 0 || origin.Sub(c.origin()).Abs() > longestDelay {
		c.origins, c.settled = c.origins[:0], arrived.Add(settling)
	}
	last := len(c.origins) - 1
	switch {
	case last < 0 || arrived.Sub(c.spellStart) >= spellLength*9/10: // Blocks and pictures come about once a spell.
		if len(c.origins) == spells {
			c.origins = slices.Delete(c.origins, 0, 1)
		}
		c.origins, c.spellStart = append(c.origins, origin), arrived
		c.measureDrift(arrived)
	case origin.Before(c.origins[last]):
		c.origins[last] = origin
	}
	return c.origin().Add(stamp)
}

func (c *Clock) measureDrift(now time.Time) {
	switch elapsed := now.Sub(c.settled); {
	case elapsed <= 0:
		c.firstOrigin = c.origin()
	case elapsed >= settling:
		offset := c.firstOrigin.Sub(c.origin())
		c.trace.Clock(offset, offset.Seconds()/elapsed.Seconds())
	}
}

func (c *Clock) origin() time.Time { return slices.MinFunc(c.origins, time.Time.Compare) }

// Seconds converts seconds to a duration.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
