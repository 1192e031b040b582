// Package live gives a room its sources of sound and pictures, in real time,
// whatever kind they are: sound cards, network streams, cameras or recordings.
package live

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"talkerd/config"
	"talkerd/internal/input/capture"
	"talkerd/internal/input/media"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/rtsp"
	"talkerd/internal/input/source"
)

// Open returns the room's sound, and its camera or nil. Nothing is opened until
// a source is run, and one that has stopped may be run again. Blocks have
// exactly the channels that room.Sensing needs.
func Open(room *config.Room, log *slog.Logger) (source.Sound, source.Camera) {
	// Recordings share the moment at which they start to play, and so stay paired.
	origin := sync.OnceValue(time.Now)
	return openSound(room, origin, log), openCamera(room.Camera, origin, log)
}

func openSound(room *config.Room, origin func() time.Time, log *slog.Logger) source.Sound {
	array := room.Array
	channels := source.Channels{Highest: room.Sensing.Channels(), Preset: array.Preset}
	switch {
	case array.Device != "":
		return stream{fmt.Sprintf("sound card %q", array.Device), channels, func(ctx context.Context) (*pcm.Stream, error) {
			return capture.Open(ctx, array.Device, channels, log)
		}}
	case array.Live:
		return stream{source.Name(array.Source), channels, func(ctx context.Context) (*pcm.Stream, error) {
			return media.OpenLiveSound(ctx, array.Source, array.Username, array.Password, log)
		}}
	default:
		return &soundFile{path: array.Source, channels: channels, origin: origin, log: log}
	}
}

func openCamera(camera config.Camera, origin func() time.Time, log *slog.Logger) source.Camera {
	switch {
	case camera.Source == "":
		return nil
	case !camera.Live:
		return videoFile{path: camera.Source, origin: origin, log: log}
	case strings.HasPrefix(camera.Source, "rtsp"):
		return rtsp.Camera{URL: camera.Source, Username: camera.Username, Password: camera.Password, TLS: camera.TLS, Log: log}
	case strings.HasPrefix(camera.Source, "http"):
		return mjpegCamera{camera, log}
	default:
		return media.Device{Path: camera.Source, Log: log}
	}
}

// sleepUntil returns at that moment, or when ctx ends with its cause.
func sleepUntil(ctx context.Context, moment time.Time) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(moment)):
	}
	return context.Cause(ctx)
}
