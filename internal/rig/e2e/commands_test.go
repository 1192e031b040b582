package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig"
)

// analyzed runs analyze, and returns its files by name.
func analyzed(t *testing.T, input string, env ...string) map[string]string {
	t.Helper()
	out := t.TempDir()
	start(t, env, "analyze", input, "--out", out, "--heatmaps").wantExit(0)
	entries, err := os.ReadDir(out)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = read(t, filepath.Join(out, entry.Name()))
	}
	return files
}

func TestAnalyzeIsRepeatableAndUsesNoFutureInput(t *testing.T) {
	t.Parallel()
	scene := twoSeats(16, []simulator.Span{{Start: 1, End: 5}, {Start: 11, End: 15}}, []simulator.Span{{Start: 5.5, End: 10}})
	scene.Camera = simulator.WallCamera(scene.Size)
	r := newRoom(t, scene)
	whole, again := analyzed(t, r.file()), analyzed(t, r.file(), "GOMAXPROCS=1", "TZ=Asia/Tokyo")
	wantText(t, "events.jsonl", whole["events.jsonl"], `"zone":"window"`, `"zone":"door"`)
	for name := range whole {
		if again[name] != whole[name] {
			t.Errorf("a second run gave another %s", name)
		}
	}

	for seconds, lines := range map[string]int{"5.75": 57, "12.05": 120} {
		r.sound = []string{"source: " + testrig.File(t, "cut.wav", "-i", r.path(rig.SoundName), "-t", seconds)}
		r.camera = []string{"source: " + testrig.File(t, "cut.mp4", "-i", r.path(rig.VideoName), "-vf", "trim=end="+seconds, "-qp", "0", "-preset", "ultrafast")}
		if cut := analyzed(t, r.file())["frames.jsonl"]; strings.Count(cut, "\n") != lines || !strings.HasPrefix(whole["frames.jsonl"], cut) {
			t.Errorf("the first %s s alone give other frames:\n%s", seconds, cut)
		}
	}
}

func TestEachMistakeGetsItsExitCodeAndOneLine(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	stereo := testrig.File(t, "stereo.wav", "-f", "lavfi", "-i", "sine=d=1", "-ac", "2")
	room := func(name, array string) string {
		return write(t, filepath.Join(folder, name+".yaml"), "room: {name: den}\narray:\n  "+array+"\n")
	}
	analyze := func(input string) []string { return []string{"analyze", input, "--out", "results"} }
	for _, mistake := range []struct {
		args []string
		exit int
		says []string
	}{
		{nil, 2, []string{"talkerd --help"}},
		{[]string{"listen"}, 2, []string{"listen", "talkerd --help"}},
		{[]string{"analyze", stereo}, 2, []string{"--out"}},
		{[]string{"demo", "--for", "30"}, 2, []string{"--for"}},
		{[]string{"run", "absent.yaml"}, 2, []string{"absent.yaml", "no such file"}},
		{[]string{"run", stereo}, 2, []string{"stereo.wav"}},
		{analyze("absent.mp4"), 2, []string{"absent.mp4", "no such file"}},
		{analyze(folder), 2, []string{folder, "is a folder"}},
		{analyze(room("card", "device: UMC1820\n  microphones: [{channel: 1}]")), 2, []string{"card.yaml:3: array.device", "live source", "talkerd run"}},
		{analyze(room("preset", "source: "+stereo+"\n  preset: respeaker-usb-v2\n  position: [2, 2, 0.8]")), 1, []string{"offers 2 channels", "6-channel firmware"}},
		{analyze(testrig.File(t, "mute.mp4", "-f", "lavfi", "-i", "color=d=1")), 1, []string{"mute.mp4 has no sound"}},
		{analyze(write(t, filepath.Join(folder, "empty.wav"), "")), 1, []string{"empty.wav", "give a"}},
		{[]string{"analyze", stereo, "--out", stereo}, 1, []string{"cannot write", "--out"}},
	} {
		command := start(t, nil, mistake.args...)
		command.wantExit(mistake.exit)
		wantText(t, "the message", command.log(), mistake.says...)
		if left, _ := os.ReadDir(command.home); strings.Count(command.log(), "\n") != 1 || read(t, command.stdout) != "" || len(left) > 0 {
			t.Errorf("%q said more than one line, or left %v:\n%s", mistake.args, left, command.log())
		}
	}
}

func TestDevicesListsACardWithoutALSAsChatter(t *testing.T) {
	t.Parallel()
	command := start(t, testrig.NewSoundCard(t).Env, "devices")
	command.wantExit(0)
	command.find(command.stdout, `(?m)^array +array +\d+ +.*48000`)
	if log := command.log(); log != "" {
		t.Errorf("it also said:\n%s", log)
	}
}
