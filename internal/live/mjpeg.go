package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"talkerd/config"
	"talkerd/internal/media"
	"talkerd/internal/source"
	"talkerd/picture"
)

const (
	// largestJPEG, in bytes, is ample for a 4K picture.
	largestJPEG = 8 << 20
	// closestJPEGs spares the decoder most pictures that it would only drop.
	closestJPEGs = 60 * time.Millisecond
)

// mjpegCamera is a camera that streams JPEG pictures over HTTP, with basic
// authentication. They have no timestamps, so each is dated by its arrival.
type mjpegCamera struct {
	config.Camera
	log *slog.Logger
}

// Run implements source.Camera.
func (c mjpegCamera) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	ctx, watchdog := source.Watch(ctx, source.StartLimit)
	defer watchdog.Stop()
	frames := make(chan media.Frame, 2)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return c.receive(running, watchdog, frames) })
	group.Go(func() error { return media.Decode(running, media.MJPEG, frames, deliver, c.log) })
	return source.Failure(ctx, source.Name(c.Source), group.Wait())
}

func (c mjpegCamera) receive(ctx context.Context, watchdog source.Watchdog, frames chan<- media.Frame) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Source, nil)
	if err != nil {
		return errors.New("not an address; write it like http://camera.example/video.mjpg")
	}
	if c.Username != "" {
		request.SetBasicAuth(c.Username, c.Password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		// Unwrapping drops the address, whose query may be a secret.
		return fmt.Errorf("%w; check camera.source, and that the camera is switched on", errors.Unwrap(err))
	}
	defer response.Body.Close()
	parts, err := jpegParts(response)
	if err != nil {
		return err
	}

	var last time.Time
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return err
		}
		arrived := time.Now()
		watchdog.Expect(source.SilenceLimit)
		if arrived.Sub(last) < closestJPEGs {
			continue
		}
		last = arrived
		// Without a length, a part's end shows only when the next begins.
		length, err := strconv.ParseInt(part.Header.Get("Content-Length"), 10, 64)
		if err != nil || length <= 0 {
			length = largestJPEG
		}
		data, err := io.ReadAll(io.LimitReader(part, min(length, largestJPEG)))
		if err != nil {
			return err
		}
		select {
		case frames <- media.Frame{Data: data, Captured: arrived}:
		default: // The decoder is behind, and no JPEG depends on another.
		}
	}
}

func jpegParts(response *http.Response) (*multipart.Reader, error) {
	if response.StatusCode == http.StatusUnauthorized && strings.HasPrefix(response.Header.Get("WWW-Authenticate"), "Digest") {
		return nil, errors.New("the camera wants digest authentication, which works only over RTSP; use its rtsp:// address, or allow basic authentication")
	}
	if response.StatusCode != http.StatusOK {
		return nil, source.Refusal(response.StatusCode)
	}
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if !strings.HasPrefix(kind, "multipart/") {
		return nil, fmt.Errorf("it sends %.40q, not an MJPEG stream; check the path in camera.source", kind)
	}
	// Many cameras put the delimiter's two dashes in the boundary that they declare.
	return multipart.NewReader(response.Body, strings.TrimPrefix(parameters["boundary"], "--")), nil
}
