package calibrate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"talkerd/array/resect"
	"talkerd/config"
)

func TestACorrectionStartsFromWhatTheDaemonReads(t *testing.T) {
	for _, placing := range []string{"yaw: 45, facing: down", "yaw: 045, facing: down", `yaw: "45", facing: down`, "yaw: 45, facing: Down"} {
		path := filepath.Join(t.TempDir(), "room.yaml")
		if err := os.WriteFile(path, []byte("room: {name: den}\narray: {device: a, preset: respeaker-usb-v2, position: [3, 2, 2.7], "+placing+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		room, err := config.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		draft, err := room.Draft()
		if err != nil {
			t.Fatal(err)
		}
		correctPreset(draft, room.Array, resect.Solution{Mirrored: true, Yaw: 10})
		if text, err := draft.Text(); !strings.Contains(string(text), "[3, 2, 2.7], yaw: 325, facing: up") {
			t.Errorf("with %s, the correction is %s (%v)", placing, text, err)
		}
	}
}
