package heatmaps

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"talkerd/picture"
)

func archive(t *testing.T, maps map[float64]*picture.Map) []byte {
	t.Helper()
	var data bytes.Buffer
	w := NewWriter(&data)
	for at, heat := range maps {
		if err := w.Add(at, heat); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func read(t *testing.T, data []byte, at float64) (*picture.Map, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.At(at)
}

func TestMapsComeBackScaledToTheirPeak(t *testing.T) {
	data := archive(t, map[float64]*picture.Map{0.3: {W: 2, H: 2, V: []float32{-1, 0, 0.1, 0.5}}, 7200: picture.NewMap(3, 1)})
	for at, want := range map[float64][]float32{0.30000000000000004: {0, 0, 51, 255}, 7200: {0, 0, 0}} {
		if got, err := read(t, data, at); err != nil || !slices.Equal(got.V, want) {
			t.Errorf("at %g s: got %v, %v, want %v", at, got, err, want)
		}
	}
	if got, err := read(t, data, 0.4); got != nil || err != nil {
		t.Errorf("a frame without a heatmap gives %v, %v", got, err)
	}
}

func TestADamagedArchiveGetsARemedy(t *testing.T) {
	good := archive(t, map[float64]*picture.Map{1: picture.NewMap(4, 4)})
	for name, data := range map[string][]byte{
		"cut short": good[:len(good)/2],
		"garbled":   bytes.Replace(good, []byte("IHDR"), []byte("????"), 1),
		"too large": archive(t, map[float64]*picture.Map{1: picture.NewMap(2000, 2000)}),
	} {
		if _, err := read(t, data, 1); err == nil || !strings.Contains(err.Error(), "analyze --heatmaps") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
