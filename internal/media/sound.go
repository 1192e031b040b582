package media

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"talkerd/internal/pcm"
)

// OpenSound decodes the file's first sound stream from media time 0, with every
// channel in the file's order. A late start and gaps in the timestamps are
// filled with silence, so that counting samples keeps time with the pictures.
func (f *File) OpenSound(ctx context.Context, log *slog.Logger) (*pcm.Stream, error) {
	if !f.HasSound {
		return nil, fmt.Errorf("%s has no sound; give a recording with a sound track", f.Path)
	}
	input := f.input()
	if f.format == "wav" {
		// The default of 4 kB a packet more than doubles the decoder's CPU time.
		input = append([]string{"-max_size", "262144"}, input...)
	}
	sound, err := openSound(ctx, log, input,
		"-af", "asetpts="+f.fromOrigin()+",aresample=async=1", "-flush_packets", "0")
	if err != nil {
		return nil, fmt.Errorf("%s: decoding the sound: %w", f.Path, err)
	}
	// ffmpeg could pad the start itself, but would do so again at each change of format.
	sound.Delay(f.soundStart - f.origin)
	return sound, nil
}

// OpenLiveSound decodes the first sound stream of a network address or a named pipe.
func OpenLiveSound(ctx context.Context, source string, log *slog.Logger) (*pcm.Stream, error) {
	input := liveInput(source)
	if strings.HasPrefix(source, "rtsp") {
		input = append([]string{"-rtsp_transport", "tcp", "-allowed_media_types", "audio"}, input...)
	}
	return openSound(ctx, log, input, "-flush_packets", "1")
}

func openSound(ctx context.Context, log *slog.Logger, input []string, options ...string) (*pcm.Stream, error) {
	output := append([]string{"-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32le", "-f", "wav"}, options...)
	process, err := start(ffmpeg(ctx, input, output...), log)
	if err != nil {
		return nil, err
	}
	return pcm.Open(process)
}
