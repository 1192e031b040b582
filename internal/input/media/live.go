package media

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"talkerd/internal/input/source"
	"talkerd/picture"
)

// KeyframeLimit is the longest wait for a picture while data keeps coming.
// Cameras that save bandwidth send keyframes over ten seconds apart.
const KeyframeLimit = 30 * time.Second

// briefStudy has ffmpeg study a live stream for half a second, in microseconds, and not for its usual five.
const briefStudy = "500000"

// inputURL is how ffmpeg is given an address, a device or a named pipe.
func inputURL(source string) string {
	if urlScheme.MatchString(source) {
		return source
	}
	return fileURL(source)
}

// Device is a source.Camera that ffmpeg reads by itself: a V4L2 device under
// /dev, or a named pipe.
type Device struct {
	Path string
	Log  *slog.Logger
}

// Run implements source.Camera.
func (d Device) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	ctx, watchdog := source.Watch(ctx, source.StartLimit)
	defer watchdog.Stop()
	input := []string{"-analyzeduration", briefStudy, "-i", inputURL(d.Path)}
	if strings.HasPrefix(d.Path, "/dev/") {
		input = []string{"-f", "v4l2", "-analyzeduration", briefStudy, "-i", d.Path}
	}
	pictures, err := openPictures(ffmpeg(ctx, input, pictureOutput(whenDue)...), d.Log)
	if err != nil {
		return err
	}
	defer pictures.Close()

	clock := source.NewClock(ctx)
	var order inOrder
	for {
		pic, err := pictures.Read()
		if err != nil {
			return source.Failure(ctx, d.Path, err)
		}
		watchdog.Expect(source.SilenceLimit)
		deliver(pic, order.next(clock.Captured(source.Seconds(pic.T), time.Now())))
	}
}

// Codec is a video coding, by its four-character code.
type Codec string

// The codings of network cameras.
const (
	H264  Codec = "H264"
	H265  Codec = "HEVC"
	MJPEG Codec = "MJPG"
)

// Frame is one coded picture. For H.264 and H.265 it is an access unit in Annex B form.
type Frame struct {
	Data     []byte
	Captured time.Time
}

// Decode decodes frames as they come, the first a keyframe, until ctx ends or
// the decoder fails. They go to ffmpeg in IVF framing, which carries their
// timestamps and tells it where each ends, so it holds none back.
func Decode(ctx context.Context, codec Codec, frames <-chan Frame, deliver func(*picture.Picture, time.Time), log *slog.Logger) error {
	ctx, watchdog := source.Watch(ctx, KeyframeLimit)
	defer watchdog.Stop()
	input := []string{"-probesize", "32", "-analyzeduration", "0", "-copyts", "-c:v", codec.decoder(), "-f", "ivf", "-i", "pipe:0"}
	cmd := ffmpeg(ctx, input, pictureOutput(whenDue)...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	pictures, err := openPictures(cmd, log)
	if err != nil {
		return err
	}
	defer pictures.Close()

	origin := time.Now().Add(-time.Minute) // Before any frame, so that timestamps are positive.
	var owed atomic.Bool                   // The decoder has had a frame since its last picture, so it hangs if none comes.
	go writeIVF(ctx, stdin, codec, frames, origin, func() {
		if !owed.Swap(true) {
			watchdog.Expect(source.StartLimit)
		}
	})

	var order inOrder
	for {
		pic, err := pictures.Read()
		switch {
		case errors.Is(context.Cause(ctx), source.ErrSilent):
			return errors.New("no picture could be decoded; have the camera send a keyframe every second or two")
		case err != nil:
			return err
		}
		watchdog.Expect(KeyframeLimit)
		owed.Store(false)
		deliver(pic, order.next(origin.Add(source.Seconds(pic.T))))
	}
}

func (c Codec) decoder() string {
	if c == MJPEG {
		return "mjpeg"
	}
	return strings.ToLower(string(c))
}

// writeIVF writes frames until ctx ends. If the decoder has gone, its reader learns why.
func writeIVF(ctx context.Context, w io.Writer, codec Codec, frames <-chan Frame, origin time.Time, writing func()) {
	const headerBytes, ticksPerSecond = 32, 90000
	le := binary.LittleEndian
	buffer := append(le.AppendUint16([]byte("DKIF\x00\x00"), headerBytes), codec...)
	buffer = le.AppendUint32(buffer, 0) // The stream itself gives width and height.
	buffer = le.AppendUint32(le.AppendUint32(buffer, ticksPerSecond), 1)
	buffer = le.AppendUint64(buffer, 0) // the length: unknown
	for {
		select {
		case <-ctx.Done():
			return
		case frame := <-frames:
			writing()
			buffer = le.AppendUint32(buffer, uint32(len(frame.Data)))
			buffer = le.AppendUint64(buffer, uint64(frame.Captured.Sub(origin).Seconds()*ticksPerSecond))
			buffer = append(buffer, frame.Data...)
			if _, err := w.Write(buffer); err != nil {
				return
			}
			buffer = buffer[:0]
		}
	}
}

// inOrder keeps capture times rising while a clock's offset is being corrected.
type inOrder struct{ last time.Time }

func (o *inOrder) next(captured time.Time) time.Time {
	if !captured.After(o.last) {
		captured = o.last.Add(time.Millisecond)
	}
	o.last = captured
	return captured
}
