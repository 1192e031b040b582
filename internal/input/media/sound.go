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

// OpenLiveSound decodes a live source's first sound stream. Gaps in its timestamps
// are filled with silence, so that time does not slip, and told to ctx's source.Trace.
func OpenLiveSound(ctx context.Context, input Input, log *slog.Logger) (*pcm.Stream, error) {
	cmd := input.ffmpeg(ctx, "audio", soundOutput(0, "-af", fillGaps(input.jitter), "-flush_packets", "1")...)
	return openSound(cmd, log, source.SoundLoss(ctx))
}

// printGaps is the filter that prints the length, in seconds, of each gap that aresample will fill. Register 0 is the first
// timestamp plus all gaps, and 1 is how late a frame was. That is printed at the next, as the stream's end has a false timestamp.
const printGaps = "asetpts='if(gt(ld(1),0.1),st(0,ld(0)+print(ld(1),16)));if(not(N),st(0,T));st(1,T-ld(0)-N/SR);PTS'"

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

// openSound starts a decoder, and passes on the gaps that its filters print.
func openSound(cmd *exec.Cmd, log *slog.Logger, gap func(time.Duration), listeners ...child.Listener) (*pcm.Stream, error) {
	process, err := start(cmd, log, append(listeners, func(line string) bool {
		seconds, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, "]")+1:]), 64) // Later versions sign the line.
		if err == nil {
			gap(source.Seconds(seconds))
		}
		return err == nil
	})...)
	if err != nil {
		return nil, err
	}
	sound, err := pcm.Open(process)
	if err != nil {
		return nil, explainVersion(errors.New(strings.ReplaceAll(err.Error(), "pipe:0: ", "")))
	}
	return sound, nil
}
