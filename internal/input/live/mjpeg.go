package live

import (
	"bufio"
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

	"github.com/icholy/digest"
	"golang.org/x/sync/errgroup"

	"talkerd/config"
	"talkerd/internal/input/media"
	"talkerd/internal/input/source"
	"talkerd/picture"
)

const (
	// largestJPEG, in bytes, is ample for a 4K picture.
	largestJPEG = 8 << 20
	// closestJPEGs spares the decoder most pictures that it would only drop.
	closestJPEGs = 60 * time.Millisecond
)

// mjpegCamera is a camera that streams JPEG pictures over HTTP.
// They have no timestamps, so each is dated by its arrival.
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
	response, err := c.get(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return source.Refusal(response.StatusCode)
	}
	var last time.Time
	return readJPEGs(response.Header.Get("Content-Type"), response.Body, func(frame media.Frame) {
		watchdog.Expect(source.SilenceLimit)
		if frame.Captured.Sub(last) < closestJPEGs {
			return
		}
		last = frame.Captured
		select {
		case frames <- frame:
		default: // The decoder is behind, and no JPEG depends on another.
			source.TraceOf(ctx).Lost()
		}
	})
}

// get asks for the stream, and logs in the way that the camera then demands.
func (c mjpegCamera) get(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Source, nil)
	if err != nil {
		return nil, errors.New("not an address; write it like http://camera.example/video.mjpg")
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: c.TLS, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err == nil && response.StatusCode != http.StatusOK && c.Username != "" {
		response.Body.Close()
		c.logIn(request, response.Header)
		response, err = client.Do(request)
	}
	if err != nil {
		return nil, source.Unreachable(errors.Unwrap(err)) // Unwrapping drops the address, whose query may be a secret.
	}
	return response, nil
}

// logIn prefers digest authentication, which does not show the password to the network.
func (c mjpegCamera) logIn(request *http.Request, demands http.Header) {
	challenge, err := digest.FindChallenge(demands)
	if err != nil {
		request.SetBasicAuth(c.Username, c.Password)
		return
	}
	options := digest.Options{Method: request.Method, URI: request.URL.RequestURI(), Count: 1, Username: c.Username, Password: c.Password}
	if answer, err := digest.Digest(challenge, options); err == nil {
		request.Header.Set("Authorization", answer.String())
	}
}

// readJPEGs passes on each part of a multipart stream, dated by its arrival, until the stream fails.
func readJPEGs(contentType string, stream io.Reader, found func(media.Frame)) error {
	kind, parameters, _ := mime.ParseMediaType(contentType)
	if !strings.HasPrefix(kind, "multipart/") {
		return fmt.Errorf("it sends %.40q, not an MJPEG stream; check the path in camera.source", kind)
	}
	parts, err := openParts(stream, parameters["boundary"])
	if err != nil {
		return err
	}
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return err
		}
		arrived := time.Now()
		// Without a length, a part's end shows only when the next begins.
		length, err := strconv.ParseInt(part.Header.Get("Content-Length"), 10, 64)
		if err != nil || length <= 0 {
			length = largestJPEG + 1
		}
		data, err := io.ReadAll(io.LimitReader(part, min(length, largestJPEG+1)))
		switch {
		case err != nil:
			return err
		case len(data) > largestJPEG:
			return fmt.Errorf("a picture is larger than %d MiB; use the camera's smaller stream", largestJPEG>>20)
		}
		found(media.Frame{Data: data, Captured: arrived})
	}
}

// openParts takes the boundary from the stream's first delimiter. That should be two dashes
// and the declared boundary, but many cameras count those dashes as part of what they declare.
func openParts(stream io.Reader, declared string) (*multipart.Reader, error) {
	lines := bufio.NewReader(stream)
	for {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		delimiter := strings.TrimRight(string(line), " \t\r\n")
		if boundary, dashed := strings.CutPrefix(delimiter, "--"); dashed && (boundary == declared || delimiter == declared) {
			return multipart.NewReader(io.MultiReader(strings.NewReader(string(line)), lines), boundary), nil
		}
	}
}
