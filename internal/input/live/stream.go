package live

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"talkerd/internal/input/capture"
	"talkerd/internal/input/media"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/remote"
	"talkerd/internal/input/source"
)

// A server may send much at once: its buffer, a segment, or a whole file. Only
// burstTime of that is passed straight on, and the rest a little faster than
// real time, so that the receiver's queue holds and the delay still melts away.
const (
	burstTime     = 2 * time.Second
	shortestBlock = source.BlockTime * 95 / 100
)

// restreamLimit allows for a server that holds its sound back until its camera's next keyframe.
// Any longer, and TCP's slowing retries would be late to find a host that has come back.
const restreamLimit = 16 * time.Second

// soundCard is sound from a capture device.
type soundCard struct {
	device   string
	channels source.Channels
	log      *slog.Logger
}

// Run implements source.Sound.
func (c soundCard) Run(ctx context.Context, deliver func(source.Block)) error {
	err := listen(ctx, source.StartLimit, c.channels, deliver, func(ctx context.Context) (*pcm.Stream, error) {
		return capture.Open(ctx, c.device, c.channels, c.log)
	})
	return source.Failure(ctx, fmt.Sprintf("sound card %q", c.device), err)
}

// decodedSound is sound from the network or a named pipe.
type decodedSound struct {
	remote.Endpoint
	channels source.Channels
	log      *slog.Logger
}

// Run implements source.Sound.
func (s decodedSound) Run(ctx context.Context, deliver func(source.Block)) error {
	limit := source.StartLimit
	if strings.HasPrefix(s.URL, "rtsp") {
		limit = restreamLimit
	}
	err := throughFFmpeg(ctx, s.Endpoint, func(ctx context.Context, input media.Input) error {
		return listen(ctx, limit, s.channels, deliver, func(ctx context.Context) (*pcm.Stream, error) {
			return media.OpenLiveSound(ctx, input, s.log)
		})
	})
	return source.Failure(ctx, source.Name(s.URL), s.Explain(err))
}

// listen delivers sound as it happens, until ctx ends or the sound stops. It must start within limit.
func listen(ctx context.Context, limit time.Duration, channels source.Channels, deliver func(source.Block), open func(context.Context) (*pcm.Stream, error)) error {
	ctx, watchdog := source.Watch(ctx, limit)
	defer watchdog.Stop()
	sound, err := open(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer sound.Close()
	if err := channels.Check("the stream", sound.Channels()); err != nil {
		return err
	}

	clock := source.NewClock(ctx)
	var earliest time.Time
	block := pcm.NewBlock(sound.Channels())
	for stamp := source.BlockTime; ; stamp += source.BlockTime {
		if err := sound.Read(block); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		watchdog.Expect(source.SilenceLimit)
		if saved := time.Now().Add(-burstTime); earliest.Before(saved) {
			earliest = saved
		}
		earliest = earliest.Add(shortestBlock)
		if err := sleepUntil(ctx, earliest); err != nil {
			return err
		}
		deliver(source.Block{Samples: block[:channels.Highest], Captured: clock.Captured(stamp, time.Now())})
	}
}
