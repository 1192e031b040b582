package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"talkerd/internal/input/media"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
	"talkerd/picture"
)

// soundFile plays a recording in real time. Like a room, it goes on while
// nobody listens: a second Run joins it where it has got to.
type soundFile struct {
	path     string
	channels source.Channels
	origin   func() time.Time // when media time was 0; the first call decides
	log      *slog.Logger
	begun    bool
}

// Run implements source.Sound.
func (f *soundFile) Run(ctx context.Context, deliver func(source.Block)) error {
	return playbackEnd(ctx, f.run(ctx, deliver))
}

func (f *soundFile) run(ctx context.Context, deliver func(source.Block)) error {
	sound, err := media.OpenArray(ctx, f.path, f.channels, f.log)
	if err != nil {
		return err
	}
	defer sound.Close()

	var joined time.Time
	if f.begun {
		joined = time.Now()
	}
	f.begun = true
	block := pcm.NewBlock(sound.Channels())
	for due := f.origin().Add(source.BlockTime); ; due = due.Add(source.BlockTime) {
		if err := sound.Read(block); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		if err := sleepUntil(ctx, due); err != nil {
			return err
		}
		if due.After(joined) {
			deliver(source.Block{Samples: block[:f.channels.Highest], Captured: due})
		}
	}
}

// stalePicture is how late a recording's picture may be and still be of use.
const stalePicture = time.Second

// videoFile plays a recording's pictures in real time.
type videoFile struct {
	path   string
	origin func() time.Time
	log    *slog.Logger
}

// Run implements source.Camera.
func (f videoFile) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	return playbackEnd(ctx, f.run(ctx, deliver))
}

func (f videoFile) run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	file, err := media.Probe(ctx, f.path, f.log)
	if err != nil {
		return err
	}
	pictures, err := file.OpenPictures(ctx, f.log)
	if err != nil {
		return err
	}
	defer pictures.Close()
	joined := time.Now()
	for {
		pic, err := pictures.Read()
		if err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		due := f.origin().Add(source.Seconds(pic.T))
		if err := sleepUntil(ctx, due); err != nil {
			return err
		}
		if time.Since(due) < stalePicture {
			deliver(pic, due)
		} else if due.After(joined) {
			source.TraceOf(ctx).Lost()
		}
	}
}

// playbackEnd is why a recording stopped: because it was told to, at its end, or for err.
func playbackEnd(ctx context.Context, err error) error {
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	return cmp.Or(context.Cause(ctx), err)
}
