package testrig

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts"
)

// ticksPerSecond is the clock of MPEG-TS and of video over RTP.
const ticksPerSecond = 90000

// frame is one coded picture of a clip.
type frame struct {
	units  [][]byte
	period int64 // ticks from sending this frame to sending the next
	delay  int64 // ticks from sending it to showing it
}

// encodeClip codes a video as a camera would, with a keyframe every ten frames.
func encodeClip(tb testing.TB, path string, options CameraOptions) []frame {
	tb.Helper()
	coding := []string{"-c:v", "libx264", "-preset", "ultrafast", "-crf", "18", "-g", "10"}
	if options.H265 {
		coding = []string{"-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "keyint=10:bframes=0:open-gop=0:log-level=error"}
	}
	if options.BFrames {
		coding = append(coding, "-bf", "2")
	}
	args := append([]string{"-i", "file:" + path, "-an", "-pix_fmt", "yuv420p"}, coding...)
	reader := &mpegts.Reader{R: bytes.NewReader(FFmpeg(tb, append(args, "-f", "mpegts", "pipe:1")...))}
	if err := reader.Initialize(); err != nil {
		tb.Fatal(err)
	}

	var frames []frame
	var before int64
	add := func(pts, dts int64, units [][]byte) error {
		if len(frames) > 0 {
			frames[len(frames)-1].period = dts - before
		}
		frames, before = append(frames, frame{units: units, period: dts - before, delay: pts - dts}), dts
		return nil
	}
	if options.H265 {
		reader.OnDataH265(reader.Tracks()[0], add)
	} else {
		reader.OnDataH264(reader.Tracks()[0], add)
	}
	for {
		if err := reader.Read(); errors.Is(err, io.EOF) {
			return frames
		} else if err != nil {
			tb.Fatal(err)
		}
	}
}
