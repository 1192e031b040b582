package media

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"talkerd/internal/input/child"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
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
	sound, err := openSound(ffmpeg(ctx, input, soundOutput(0, "-af", "asetpts="+f.fromOrigin()+",aresample=async=1", "-flush_packets", "0")...), log)
	if err != nil {
		return nil, fmt.Errorf("%s: decoding the sound: %w", f.Path, err)
	}
	// ffmpeg could pad the start itself, but would do so again at each change of format.
	sound.Delay(f.soundStart - f.origin)
	return sound, nil
}

// OpenLiveSound decodes a live source's first sound stream. Gaps in its timestamps
// are filled with silence, so that time does not slip, and told to ctx's source.Trace.
func OpenLiveSound(ctx context.Context, input Input, log *slog.Logger) (*pcm.Stream, error) {
	lose := source.SoundLoss(ctx)
	cmd := input.ffmpeg(ctx, "audio", soundOutput(0, "-af", fillGaps(input.jitter), "-flush_packets", "1")...)
	return openSound(cmd, log, func(line string) bool {
		seconds, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, "]")+1:]), 64) // Later versions sign it.
		if err == nil {
			lose(source.Seconds(seconds))
		}
		return err == nil
	})
}

// fillGaps is the filters that fill each gap longer than jitter, and print its
// length in seconds. A step back, or one longer than a source may be silent, is a
// clock that was set: nothing is lost, and nothing filled.
func fillGaps(jitter time.Duration) string {
	// Register 0 sums the clock's steps, 1 is the first timestamp plus all gaps, and 2 is how late this frame is.
	const expression = "if(not(N+isnan(T)),st(1,T));st(2,T-ld(0)-ld(1)-N/SR);" +
		"if(between(ld(2),%[1]f,%[2]f),st(1,ld(1)+print(ld(2),16)),if(gt(abs(ld(2)),%[1]f),st(0,ld(0)+ld(2))));" +
		"round((ld(1)+N/SR)/TB)"
	return fmt.Sprintf("asetpts='"+expression+"',aresample=async=1:min_comp=%[3]f:min_hard_comp=%[3]f",
		jitter.Seconds(), source.SilenceLimit.Seconds(), jitter.Seconds()/2)
}

// soundOutput is ffmpeg's arguments for writing a sound track, counted from 0, as pcm.Open reads it.
func soundOutput(track int, options ...string) []string {
	return append([]string{"-map", "0:a:" + strconv.Itoa(track), "-map_metadata", "-1", "-c:a", "pcm_f32le", "-f", "wav"}, options...)
}

func openSound(cmd *exec.Cmd, log *slog.Logger, listeners ...child.Listener) (*pcm.Stream, error) {
	process, err := start(cmd, log, listeners...)
	if err != nil {
		return nil, err
	}
	sound, err := pcm.Open(process)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "pipe:0: ", ""))
	}
	return sound, nil
}
