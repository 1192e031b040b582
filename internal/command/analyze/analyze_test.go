package analyze

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"talkerd/fusion"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return contents
}

func write(t *testing.T, name string, contents []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, contents, 0o600))
	return path
}

// dialogue is six seconds of two people before a camera, and its saved files.
func dialogue(t *testing.T) (scene simulator.Scene, sound, video string) {
	t.Helper()
	scene, folder := simulator.NewScene(5, 6), t.TempDir()
	scene.People = []simulator.Person{simulator.Seated(1.8, 3.2, 270).Talking(1, 3), simulator.Seated(4.3, 3.3, 270).Talking(3.8, 5.8)}
	scene.Camera = simulator.WallCamera(scene.Size)
	check(t, rig.Save(t.Context(), scene, folder, "den", "A test."))
	return scene, filepath.Join(folder, rig.SoundName), filepath.Join(folder, rig.VideoName)
}

func roomFile(t *testing.T, scene simulator.Scene, sound, video string) string {
	t.Helper()
	return write(t, "room.yaml", []byte(rig.RoomFile(scene, "den", []string{"source: " + sound}, []string{"source: " + video})))
}

func options(input, out string) Options {
	return Options{Input: input, Out: out, Log: slog.New(slog.DiscardHandler)}
}

func frames(t *testing.T, input string) (all []fusion.Frame) {
	t.Helper()
	out := t.TempDir()
	_, err := Run(t.Context(), options(input, out))
	check(t, err)
	for line := range bytes.Lines(read(t, out, "frames.jsonl")) {
		var frame fusion.Frame
		check(t, json.Unmarshal(line, &frame))
		all = append(all, frame)
	}
	return all
}

// wantAlike allows a few frames, at the edges of speech, to differ in whether someone speaks or by over 10 cm.
func wantAlike(t *testing.T, got, want []fusion.Frame) {
	t.Helper()
	differing, speaking := max(len(got)-len(want), len(want)-len(got)), 0
	for i := range min(len(got), len(want)) {
		a, b := got[i], want[i]
		if a.Speaking != b.Speaking || math.Hypot(a.X.Value-b.X.Value, a.Y.Value-b.Y.Value) > 0.1 {
			differing++
		}
		if b.Speaking {
			speaking++
		}
	}
	if differing > 5 || speaking < 30 {
		t.Errorf("%d frames differ from the clean file's, which has %d of speech", differing, speaking)
	}
}

func TestEveryKindOfWAVGivesTheCleanFilesResult(t *testing.T) {
	t.Parallel()
	scene, sound, _ := dialogue(t)
	scene.Camera = nil
	clean, wav := frames(t, roomFile(t, scene, sound, "")), read(t, sound)

	// A chunk of odd length before the samples, and a loud one after them.
	data := bytes.Index(wav, []byte("data"))
	chunks := slices.Concat(wav[:data], []byte("iXML\x03\x00\x00\x00<a>\x00"), wav[data:], []byte("junk\x00\x00\x01\x00"), bytes.Repeat([]byte{0x7f}, 1<<16))
	binary.LittleEndian.PutUint32(chunks[4:], uint32(len(chunks)-8))
	convert := func(args string) string {
		return testrig.File(t, "other.wav", append([]string{"-i", sound}, strings.Fields(args)...)...)
	}
	for name, path := range map[string]string{
		"24-bit": convert("-c:a pcm_s24le"), "float": convert("-c:a pcm_f32le"), "RF64": convert("-rf64 always -write_bext 1"),
		"extra chunks": write(t, "chunks.wav", chunks), "a sample too many": write(t, "long.wav", slices.Concat(wav, []byte{1, 2, 3})),
	} {
		if got := frames(t, roomFile(t, scene, path, "")); !reflect.DeepEqual(got, clean) {
			t.Errorf("%s gives other frames than the clean file", name)
		}
	}
	if got := frames(t, roomFile(t, scene, write(t, "cut.wav", wav[:len(wav)-5]), "")); !reflect.DeepEqual(got, clean[:len(clean)-1]) {
		t.Errorf("a cut last frame gives %d frames, or other ones than the clean file's first %d", len(got), len(clean)-1)
	}
	for _, args := range []string{"-ar 44100", "-ar 48000 -c:a pcm_s24le", "-ar 96000 -c:a pcm_f32le", "-af volume=-20dB"} {
		t.Run(args, func(t *testing.T) { wantAlike(t, frames(t, roomFile(t, scene, convert(args), "")), clean) })
	}
}

func TestAChangeOfResolutionMovesNoPosition(t *testing.T) {
	t.Parallel()
	scene, sound, video := dialogue(t)
	var joined []byte
	for _, filter := range []string{"trim=end=3.5,scale=640:360", "trim=start=3.5,scale=426:240"} {
		joined = append(joined, testrig.FFmpeg(t, "-i", video, "-vf", filter, "-fps_mode", "passthrough",
			"-c:v", "libx264", "-preset", "ultrafast", "-f", "mpegts", "pipe:1")...)
	}
	wantAlike(t, frames(t, roomFile(t, scene, sound, write(t, "changing.ts", joined))), frames(t, roomFile(t, scene, sound, video)))
}

func TestSoundCarriesOnWhenTheVideoEndsOrBreaksOff(t *testing.T) {
	t.Parallel()
	scene, sound, video := dialogue(t)
	whole := read(t, testrig.File(t, "whole.mkv", "-i", video, "-c", "copy"))
	got := frames(t, roomFile(t, scene, sound, write(t, "half.mkv", whole[:len(whole)/2])))
	if late := got[54]; len(got) != 60 || math.Hypot(late.X.Value-4.3, late.Y.Value-3.3) > 0.3 {
		t.Errorf("of %d frames, that at 5.5 s is %+v", len(got), late)
	}
}

func TestABareFileIsMixedDownAndItsCoverIsNoCamera(t *testing.T) {
	t.Parallel()
	_, sound, video := dialogue(t)
	song := testrig.File(t, "song.flac", "-i", sound, "-i", testrig.File(t, "cover.png", "-i", video, "-frames:v", "1"),
		"-af", "pan=stereo|c1=c0", "-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v", "attached_pic")
	speaking := 0
	for _, frame := range frames(t, song) {
		if frame.Speaking {
			speaking++
		}
		if frame.X.Known || frame.Azimuth.Known || frame.Evidence.Has(fusion.VideoCues) {
			t.Fatalf("one microphone gave %+v", frame)
		}
	}
	if speaking < 30 {
		t.Errorf("4 s of speech in the right channel gave %d frames of it", speaking)
	}
}

func TestOnlyOwnFilesAreReplacedAndOnlyByARunThatEnds(t *testing.T) {
	t.Parallel()
	input, notes := testrig.File(t, "hum.wav", "-f", "lavfi", "-i", "sine=d=1"), write(t, "notes.txt", []byte("mine"))
	out := filepath.Dir(notes)
	check(t, os.Symlink(notes, filepath.Join(out, "frames.jsonl")))
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := Run(interrupted, options(input, out))
	testrig.WantError(t, err, "nothing was written")

	_, err = Run(t.Context(), options(input, out))
	check(t, err)
	entries, err := os.ReadDir(out)
	check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != "events.jsonl frames.jsonl notes.txt report.html speakers.json speakers.rttm" || string(read(t, notes)) != "mine" {
		t.Errorf("the folder has %s, and the notes say %.40q", got, read(t, notes))
	}
}
