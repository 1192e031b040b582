package live

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"talkerd/internal/input/media"
	"talkerd/internal/input/mjpeg"
	"talkerd/internal/input/remote"
	"talkerd/internal/input/rtsp"
	"talkerd/internal/input/source"
	"talkerd/internal/input/webcam"
	"talkerd/picture"
)

// liveCamera is a network camera, a webcam or a named pipe.
type liveCamera struct {
	remote.Endpoint
	log *slog.Logger
}

// Run implements source.Camera.
func (c liveCamera) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	return source.Failure(ctx, source.Name(c.URL), c.Explain(c.run(ctx, deliver)))
}

// run receives the usual kinds of network camera in this process, which dates each
// picture by its packets and sees what is lost. ffmpeg reads every other kind by itself.
func (c liveCamera) run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	var err error
	switch {
	case strings.HasPrefix(c.URL, "rtsp"):
		err = rtsp.Receive(ctx, c.Endpoint, deliver, c.log)
	case strings.HasPrefix(c.URL, "http"):
		err = mjpeg.Receive(ctx, c.Endpoint, deliver, c.log)
	case strings.HasPrefix(c.URL, "/dev/") && !strings.HasPrefix(c.URL, "/dev/shm/"):
		return media.Watch(ctx, media.Webcam(c.URL, webcam.Options(c.URL, c.log)...), source.StartLimit, deliver, c.log)
	default:
		return media.Watch(ctx, media.Local(c.URL), source.StartLimit, deliver, c.log)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	c.log.Debug("ffmpeg is to read the camera by itself", "reason", err)
	return throughFFmpeg(ctx, c.Endpoint, func(ctx context.Context, input media.Input) error {
		return media.Watch(ctx, input, media.KeyframeLimit, deliver, c.log)
	})
}
