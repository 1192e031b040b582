package config_test

import (
	"path/filepath"
	"testing"
)

func TestVoicesAreOffAndModelsSharedUnlessTheyAreNamed(t *testing.T) {
	folder := t.TempDir()
	room := load(t, save(t, folder, puck+"state_dir: state"))
	if room.Voices != "" || room.Models != filepath.Join(folder, "state/models") || room.Sensing.Vajaria {
		t.Errorf("by default, got %q, %q and %v", room.Voices, room.Models, room.Sensing.Vajaria)
	}
	room = load(t, save(t, folder, puck+"voices: people\nmodels: /opt/models\nfusion: {diarizer: vajaria}"))
	if room.Voices != filepath.Join(folder, "people") || room.Models != "/opt/models" || !room.Sensing.Vajaria {
		t.Errorf("got %q, %q and %v", room.Voices, room.Models, room.Sensing.Vajaria)
	}
}
