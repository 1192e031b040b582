package media

import (
	"math"
	"strings"
	"testing"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/testrig"
)

// ladder is eight channels of a tone, whose amplitude in channel n is n/10.
const ladder = "aevalsrc=.1*sin(3000*t)|.2*sin(3000*t)|.3*sin(3000*t)|.4*sin(3000*t)|.5*sin(3000*t)|.6*sin(3000*t)|.7*sin(3000*t)|.8*sin(3000*t):d=1:s=48000"

// wantLadder checks the order of a file's first channels, and returns what was not read.
func wantLadder(t *testing.T, path string, channels int) []Unread {
	t.Helper()
	sound, err := OpenArray(t.Context(), path, source.Channels{Highest: channels}, quiet)
	check(t, err)
	defer sound.Close()
	block := pcm.NewBlock(sound.Channels())
	for range 5 {
		check(t, sound.Read(block))
	}
	for c, samples := range block[:channels] {
		if rung := 10 * float64(vec.MaxAbs(samples)); math.Abs(rung-float64(c+1)) > 0.4 {
			t.Errorf("%s: channel %d has the sound of channel %.1f", path, c+1, rung)
		}
	}
	for err == nil {
		err = sound.Read(block)
	}
	return sound.Unread()
}

func TestAnArraysChannelsCountOnFromTrackToTrack(t *testing.T) {
	t.Parallel()
	path := testrig.File(t, "tracks.mov", "-f", "lavfi", "-i", ladder, "-filter_complex", "channelsplit=channel_layout=7.1", "-c:a", "pcm_s16le")
	if unread := wantLadder(t, path, 8); unread != nil {
		t.Errorf("got %v", unread)
	}
	if unread := wantLadder(t, path, 7); len(unread) != 1 || unread[0].Part != "sound track 8" {
		t.Errorf("with a track to spare, got %v", unread)
	}
}

func TestVorbisChannelsKeepTheOrderOfTheirRecordingOrAreRefused(t *testing.T) {
	t.Parallel()
	vorbis := func(filter string) string {
		return testrig.File(t, "array.ogg", "-f", "lavfi", "-i", ladder, "-af", filter, "-c:a", "libvorbis", "-q:a", "8")
	}
	wantLadder(t, vorbis("anull"), 8)

	// This undoes ffmpeg's own reordering, which leaves what sox would store.
	stored := vorbis("channelmap=0|2|1|7|5|6|3|4:7.1")
	tagged := func(tags string) string {
		return testrig.File(t, "array.ogg", append([]string{"-i", stored, "-c", "copy", "-metadata:s:a", "encoder=other"}, strings.Fields(tags)...)...)
	}
	wantLadder(t, tagged("-metadata:s:a Comment=Processed_by_SoX"), 8)
	_, err := OpenArray(t.Context(), tagged(""), source.Channels{Highest: 8}, quiet)
	testrig.WantError(t, err, "8 Vorbis channels is ambiguous", "FLAC")
}
