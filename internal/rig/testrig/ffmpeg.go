// Package testrig gives tests real inputs without hardware: a sound card that
// PortAudio can open, a network camera with a password, and files made by
// ffmpeg. Everything listens on loopback or in a temporary folder, and ends
// with its test.
package testrig

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"talkerd/internal/input/pcm"
	"talkerd/picture"
)

// FFmpeg runs ffmpeg with those arguments, and returns what it wrote to standard output.
func FFmpeg(tb testing.TB, args ...string) []byte {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "ffmpeg", append([]string{"-nostdin", "-v", "error", "-y"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("ffmpeg %q: %v\n%s", args, err, &stderr)
	}
	return out
}

// File has ffmpeg make a temporary file of that name, and returns its path.
func File(tb testing.TB, name string, args ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	FFmpeg(tb, append(args, "file:"+path)...)
	return path
}

// WAV writes samples, indexed by channel and then by time, to a temporary file of floats.
func WAV(tb testing.TB, rate int, samples [][]float32) string {
	tb.Helper()
	var wav bytes.Buffer
	if err := pcm.WriteHeader(&wav, rate, len(samples)); err != nil {
		tb.Fatal(err)
	}
	for i := range samples[0] {
		for _, channel := range samples {
			wav.Write(pcm.Bytes(channel[i : i+1]))
		}
	}
	path := filepath.Join(tb.TempDir(), "sound.wav")
	if err := os.WriteFile(path, wav.Bytes(), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Counter is an ffmpeg source, for -f lavfi, of flat grey pictures that get
// brighter each frame, from black, for up to 55 frames.
func Counter(size string, rate, frames int) string {
	return "color=black:s=16x16:r=" + strconv.Itoa(rate) + ",trim=end_frame=" + strconv.Itoa(frames) +
		",geq=lum='16+4*N':cb=128:cr=128,scale=" + size + ",setsar=1,format=yuv420p"
}

// CounterFrame says which frame of a Counter a decoded picture is, from 0.
func CounterFrame(pic *picture.Picture) int {
	const step = 4 * 255.0 / 219 // Decoding stretches video's 219 levels to 255.
	return int(math.Round(float64(pic.Image.YCbCrAt(picture.Width/2, picture.Height/2).Y) / step))
}
