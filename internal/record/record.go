// Package record saves a room's sources as a folder that analyze and calibrate
// read: the sound and pictures just as the pipeline would get them, and a room
// file that names them and holds no address or login.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"talkerd/config"
	"talkerd/internal/source"
	"talkerd/internal/spectrum"
	"talkerd/picture"
)

// The files of a recording.
const (
	RoomName  = "room.yaml"
	SoundName = "audio.wav"
	VideoName = "video.mkv"
)

const blockTime = time.Second * spectrum.BlockSize / spectrum.Rate

// Options says what to record.
type Options struct {
	Room  *config.Room
	Sound source.Sound
	// Camera is nil to record sound alone.
	Camera source.Camera
	// Out is the folder. It is made if need be.
	Out string
	// For is how much to record. Zero is until ctx ends.
	For time.Duration
	// Started is called when the first sound arrives.
	Started func()
}

// Run records until ctx ends, the time is up or a source stops, and returns how much it
// saved. What came before a failure is saved too, and an earlier recording is replaced only then.
func Run(ctx context.Context, options Options) (time.Duration, error) {
	roomFile, err := describe(options.Room, options.Camera != nil)
	if err != nil {
		return 0, err
	}
	out, err := newFolder(options.Out)
	if err != nil {
		return 0, err
	}
	defer out.discard()
	sound, err := newSoundFile(out.staged(SoundName), options.Room.Sensing.Channels())
	if err != nil {
		return 0, out.explain(err)
	}
	video := &videoFile{path: out.staged(VideoName)}

	failure := capture(ctx, options, sound, video)
	switch err := errors.Join(sound.close(), video.close()); {
	case err != nil:
		return 0, out.explain(err)
	case sound.blocks == 0:
		return 0, cmp.Or(failure, errors.New("stopped before any sound came; nothing was written"))
	case options.Camera != nil && video.frames == 0:
		return 0, cmp.Or(failure, errors.New("stopped before any picture came; record for longer, or try the camera with `talkerd check`"))
	}
	if err := out.commit(roomFile); err != nil {
		return 0, out.explain(err)
	}
	return time.Duration(sound.blocks) * blockTime, failure
}

// capture runs the sources into the files, and returns why one failed, if one did.
func capture(parent context.Context, options Options, sound *soundFile, video *videoFile) error {
	ctx, stop := context.WithCancelCause(parent)
	var camera sync.WaitGroup
	if options.Camera != nil {
		camera.Go(func() {
			err := options.Camera.Run(ctx, func(pic *picture.Picture, captured time.Time) {
				if at, begun := sound.mediaTime(captured); begun {
					if err := video.add(pic, at); err != nil {
						stop(err)
					}
				}
			})
			if options.Room.Camera.Live || !errors.Is(err, io.EOF) {
				stop(fmt.Errorf("the camera stopped: %w", err))
			}
		})
	}
	done := errors.New("done")
	err := options.Sound.Run(ctx, func(block source.Block) {
		if ctx.Err() != nil {
			return
		}
		if sound.blocks == 0 {
			options.Started()
		}
		if err := sound.add(block); err != nil {
			stop(err)
		} else if options.For > 0 && time.Duration(sound.blocks)*blockTime >= options.For {
			stop(done)
		}
	})
	if !options.Room.Array.Live && errors.Is(err, io.EOF) {
		err = done
	}
	stop(err)
	camera.Wait()
	if cause := context.Cause(ctx); parent.Err() == nil && !errors.Is(cause, done) {
		return cause
	}
	return nil
}

// describe returns the room file of the recording.
func describe(room *config.Room, filmed bool) ([]byte, error) {
	draft, err := room.Draft()
	if err != nil {
		return nil, err
	}
	draft.Remove("mqtt", "http", "journal", "state_dir",
		"array.device", "array.username", "array.password_file", "camera.username", "camera.password_file", "camera.ca")
	draft.Set("array.source", SoundName)
	if filmed {
		draft.Set("camera.source", VideoName)
	} else {
		draft.Remove("camera")
	}
	text, err := draft.Text()
	return append([]byte(signature), text...), err
}
