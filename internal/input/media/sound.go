package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strings"

	"talkerd/internal/input/pcm"
)

// OpenSound decodes the file's first sound stream from media time 0, with every
// channel in the file's order. A late start and gaps in the timestamps are
// filled with silence, so that counting samples keeps time with the pictures.
func (f *File) OpenSound(ctx context.Context, log *slog.Logger) (*pcm.Stream, error) {
	if !f.HasSound {
		return nil, fmt.Errorf("%s has no sound; give a recording with a sound track", f.Path)
	}
	if f.plain {
		sound, _, err := pcm.OpenFile(f.Path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		return sound, nil
	}
	input := f.input()
	if f.format == "wav" {
		// The default of 4 kB a packet more than doubles the decoder's CPU time.
		input = append([]string{"-max_size", "262144"}, input...)
	}
	sound, err := openSound(ctx, log, nil, input,
		"-af", "asetpts="+f.fromOrigin()+",aresample=async=1", "-flush_packets", "0")
	if err != nil {
		return nil, fmt.Errorf("%s: decoding the sound: %w", f.Path, err)
	}
	// ffmpeg could pad the start itself, but would do so again at each change of format.
	sound.Delay(f.soundStart - f.origin)
	return sound, nil
}

// OpenLiveSound decodes the first sound stream of a network address or a named pipe. The login may be empty.
func OpenLiveSound(ctx context.Context, source, username, password string, log *slog.Logger) (*pcm.Stream, error) {
	options := [][2]string{{"analyzeduration", briefStudy}}
	if strings.HasPrefix(source, "rtsp") {
		options = append(options, [2]string{"rtsp_transport", "tcp"}, [2]string{"allowed_media_types", "audio"})
	}
	address, err := url.Parse(source)
	if err != nil || address.Host == "" || username == "" && !strings.Contains(source, "=") {
		var input []string
		for _, option := range options {
			input = append(input, "-"+option[0], option[1])
		}
		return openSound(ctx, log, nil, append(input, "-i", inputURL(source)), "-flush_packets", "1")
	}

	// Anyone can read a process's arguments, so an address with a login, or with what may be a
	// key, goes to ffmpeg's standard input as a playlist. Options in one need ffmpeg 5.
	if username != "" {
		address.User = url.UserPassword(username, password)
	}
	var playlist bytes.Buffer
	fmt.Fprintf(&playlist, "file '%s'\n", strings.ReplaceAll(address.String(), "'", `'\''`))
	for _, option := range options {
		fmt.Fprintf(&playlist, "option %s %s\n", option[0], option[1])
	}
	protocols := "pipe,tcp,udp,tls,rtp,srtp,http,https,crypto," + address.Scheme
	input := []string{"-analyzeduration", briefStudy, "-f", "concat", "-safe", "0", "-protocol_whitelist", protocols, "-i", "pipe:0"}
	return openSound(ctx, log, &playlist, input, "-flush_packets", "1")
}

func openSound(ctx context.Context, log *slog.Logger, stdin io.Reader, input []string, options ...string) (*pcm.Stream, error) {
	output := append([]string{"-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32le", "-f", "wav"}, options...)
	cmd := ffmpeg(ctx, input, output...)
	cmd.Stdin = stdin
	process, err := start(cmd, log)
	if err != nil {
		return nil, err
	}
	sound, err := pcm.Open(process)
	switch {
	case err == nil:
		return sound, nil
	case strings.Contains(err.Error(), "401 Unauthorized"):
		return nil, errors.New("the login was refused (401); check array.username and array.password_file")
	default:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "pipe:0: "))
	}
}
