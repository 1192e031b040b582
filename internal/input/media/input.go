package media

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// briefStudy has ffmpeg study a live stream for half a second, in microseconds, and not for its usual five.
	briefStudy = "500000"
	// reorderWait is how long, in microseconds, an AES67 packet may be overtaken before it counts as lost.
	reorderWait = "20000"

	// AES67 stamps its packets by counting samples, and its shortest packet lasts 125 µs. Other senders may read a clock.
	countedJitter, clockedJitter = 100 * time.Microsecond, 100 * time.Millisecond
)

// Input is a live source, as ffmpeg is to read it.
type Input struct {
	args []string
	// address, unless nil, goes to ffmpeg's standard input with its options, since anyone can read a process's arguments.
	address *url.URL
	options []string
	// jitter is the most by which the timestamps of its sound stray while nothing is lost.
	jitter time.Duration
}

// IsSDP reports whether a path names the description of an RTP stream (RFC 8866).
func IsSDP(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sdp") }

// Local is a named pipe, or the RTP stream that an SDP file describes.
func Local(path string) Input {
	if IsSDP(path) {
		args := []string{"-protocol_whitelist", "file,udp,rtp", "-max_delay", reorderWait, "-f", "sdp", "-i", fileURL(path)}
		return Input{args: args, jitter: countedJitter}
	}
	return Input{args: []string{"-i", fileURL(path)}, jitter: clockedJitter}
}

// Webcam is a V4L2 device, with options that choose its mode.
func Webcam(path string, options ...string) Input {
	return Input{args: append(options, "-f", "v4l2", "-i", path)}
}

// Network is a stream at an address that may be secret. ffmpeg is not allowed
// TLS, as it would trust anyone. If tunnelled, RTSP keeps to its one connection.
func Network(address *url.URL, tunnelled bool) Input {
	protocols := "pipe,tcp,udp,rtp,srtp,http,crypto," + address.Scheme
	input := Input{
		args:    []string{"-f", "concat", "-safe", "0", "-protocol_whitelist", protocols, "-i", "pipe:0"},
		address: address, options: []string{"analyzeduration " + briefStudy}, jitter: clockedJitter,
	}
	switch {
	case address.Scheme == "rtsp" && tunnelled:
		input.options = append(input.options, "rtsp_transport tcp")
	case address.Scheme == "rtsp":
		input.options = append(input.options, "rtsp_flags prefer_tcp")
	}
	return input
}

// ffmpeg prepares a decoder of the input's "audio" or "video".
func (in Input) ffmpeg(ctx context.Context, kind string, output ...string) *exec.Cmd {
	cmd := ffmpeg(ctx, append([]string{"-analyzeduration", briefStudy}, in.args...), output...)
	if in.address == nil {
		return cmd
	}
	playlist := fmt.Sprintf("file '%s'\n", strings.ReplaceAll(in.address.String(), "'", `'\''`))
	playlist += "option " + strings.Join(in.options, "\noption ") + "\n"
	if in.address.Scheme == "rtsp" {
		playlist += "option allowed_media_types " + kind + "\n"
	}
	cmd.Stdin = strings.NewReader(playlist)
	cmd.Env = append(cmd.Environ(), "http_proxy=") // HTTP goes to this process alone.
	return cmd
}
