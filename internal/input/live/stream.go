package live

import (
	"context"
	"time"

	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
)

// A server may send much at once: its buffer, a segment, or a whole file. Only
// burstTime of that is passed straight on, and the rest a little faster than
// real time, so that the receiver's queue holds and the delay still melts away.
const (
	burstTime     = 2 * time.Second
	shortestBlock = source.BlockTime * 95 / 100
)

// stream is sound as it happens: from a sound card, or from the network.
type stream struct {
	name     string
	channels source.Channels
	open     func(context.Context) (*pcm.Stream, error)
}

// Run implements source.Sound.
func (s stream) Run(ctx context.Context, deliver func(source.Block)) error {
	ctx, watchdog := source.Watch(ctx, source.StartLimit)
	defer watchdog.Stop()
	return source.Failure(ctx, s.name, s.run(ctx, watchdog, deliver))
}

func (s stream) run(ctx context.Context, watchdog source.Watchdog, deliver func(source.Block)) error {
	sound, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer sound.Close()
	if err := s.channels.Check("the stream", sound.Channels()); err != nil {
		return err
	}

	clock := source.NewClock(ctx)
	var earliest time.Time
	block := pcm.NewBlock(sound.Channels())
	for stamp := source.BlockTime; ; stamp += source.BlockTime {
		if err := sound.Read(block); err != nil {
			return err
		}
		watchdog.Expect(source.SilenceLimit)
		if saved := time.Now().Add(-burstTime); earliest.Before(saved) {
			earliest = saved
		}
		earliest = earliest.Add(shortestBlock)
		if err := sleepUntil(ctx, earliest); err != nil {
			return err
		}
		deliver(source.Block{Samples: block[:s.channels.Highest], Captured: clock.Captured(stamp, time.Now())})
	}
}
