package analyze

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"talkerd/internal/rig/testrig"
)

// analyzed returns the saved summary of an input, and its folder. It checks that the terminal and the report tell what that does.
func analyzed(t *testing.T, input string) (saved Summary, out string) {
	t.Helper()
	out = t.TempDir()
	summary, err := Run(t.Context(), options(input, out))
	check(t, err)
	check(t, json.Unmarshal(read(t, out, "speakers.json"), &saved))
	var terminal strings.Builder
	check(t, summary.Print(&terminal))
	for _, part := range saved.Unread {
		if told, _, _ := strings.Cut(part.String(), ";"); !strings.Contains(terminal.String(), told) || !strings.Contains(string(read(t, out, "report.html")), told) {
			t.Errorf("the terminal or the report lacks %q", told)
		}
	}
	return saved, out
}

func TestWhatWasNotReadIsTold(t *testing.T) {
	t.Parallel()
	const noise = "-f lavfi -i anoisesrc=d=8:r=16000:seed=1 "
	made := func(name, args string) string { return testrig.File(t, name, strings.Fields(args)...) }
	half := func(name, args string) string {
		whole := read(t, made(name, args))
		return write(t, name, whole[:len(whole)/2])
	}
	for _, c := range []struct {
		input, part string
		read        float64
	}{
		{half("cut.flac", noise), "sound", 4},
		{half("cut.wav", noise), "sound", 4},
		{half("cut24.wav", noise+"-c:a pcm_s24le"), "sound", 4},
		{half("cut.mp4", noise+"-movflags +faststart"), "sound", 4},
		{made("hole.mka", noise+"-af aselect=not(between(t\\,2\\,5)) -c:a pcm_s16le"), "sound", 5},
		{made("short-video.mkv", noise+"-f lavfi -i color=d=2:r=10"), "video", 2},
		{made("whole.ogg", noise), "", 0},
		{made("whole.mkv", noise+"-f lavfi -i color=d=8:r=10 -output_ts_offset 100"), "", 0},
		{made("no-length.mp3", "-f lavfi -i aevalsrc=gt(t\\,4)*random(0):d=8 -q:a 2 -write_xing 0"), "", 0},
	} {
		got, _ := analyzed(t, c.input)
		if c.part == "" && got.Unread == nil {
			continue
		}
		if len(got.Unread) != 1 || got.Unread[0].Part != c.part || math.Abs(got.Unread[0].Read-c.read) > 0.5 || math.Abs(got.Unread[0].Length-8) > 0.2 {
			t.Errorf("%s: got %+v, want %v s of 8 of the %q", c.input, got.Unread, c.read, c.part)
		}
	}
	for _, input := range []string{half("cut.ogg", noise), half("cut.webm", noise+"-live 1")} {
		if got, _ := analyzed(t, input); len(got.Unread) != 1 || !strings.Contains(got.Unread[0].Cause, "does not say how long") {
			t.Errorf("%s: got %+v", input, got.Unread)
		}
	}
	_, err := Run(t.Context(), options(half("no-index.mp4", noise), t.TempDir()))
	testrig.WantError(t, err, "cut short")
}

func TestABareFileIsHeardOnAnyTrackAndPolarityAndNamedByItsStem(t *testing.T) {
	t.Parallel()
	_, sound, _ := dialogue(t)
	for _, input := range []string{
		testrig.File(t, "the talk.mka", "-f", "lavfi", "-i", "anullsrc=d=1", "-i", sound, "-map", "0", "-map", "1", "-filter:a:1", "pan=mono|c0=c0", "-c:a", "flac"),
		testrig.File(t, "the talk.wav", "-i", sound, "-af", "pan=stereo|c0=c0|c1=-1*c0"),
	} {
		got, out := analyzed(t, input)
		talk := 0.0
		for _, speaker := range got.Speakers {
			talk += speaker.Seconds
		}
		if rttm := string(read(t, out, "speakers.rttm")); talk < 3 || got.Unread != nil || !strings.HasPrefix(rttm, "SPEAKER the_talk 1 ") {
			t.Errorf("%s: 4 s of speech gave %+v and %q", input, got, rttm)
		}
	}
}
