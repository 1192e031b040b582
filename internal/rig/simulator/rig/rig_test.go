package rig

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/config"
	"talkerd/internal/input/media"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/scenes"
	"talkerd/picture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheRoomFileOfEveryKindLoadsAsItsRoom(t *testing.T) {
	path := filepath.Join(t.TempDir(), RoomName)
	for _, kind := range scenes.Kinds {
		for seed := range uint64(3) {
			scene := kind.Draw(seed, nil)
			text := RoomFile(scene, kind.Name, []string{"device: array"}, []string{"source: rtsp://127.0.0.1/stream"})
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			loaded, want := must(config.Load(path)).Sensing, must(Room(scene))
			if loaded.Channels() != scene.Array.Channels() || loaded.Reference != want.Reference || len(loaded.Zones) != len(want.Zones) ||
				r3.Norm(r3.Sub(loaded.Array.Centroid, want.Array.Centroid)) > 1e-4 || (loaded.Calibration == nil) != (want.Calibration == nil) {
				t.Errorf("%s %d: loaded %+v, want %+v", kind.Name, seed, loaded, want)
			}
			if loaded.Calibration == nil {
				continue
			}
			// The calibration and the simulator's lens were written apart, and must agree.
			head := r3.Vec{X: 0.6 * scene.Size.X, Y: 0.6 * scene.Size.Y, Z: 1.3}
			got, _ := loaded.Calibration.Model(16.0 / 9).Project(head)
			if truly, _ := scene.Camera.Lens().Project(head); r2.Norm(r2.Sub(got, truly)) > 0.02 {
				t.Errorf("%s %d: a head is calibrated to %v, and drawn at %v", kind.Name, seed, got, truly)
			}
		}
	}
}

func TestASavedSceneDecodesAsItWasPlayed(t *testing.T) {
	scene, dir := simulator.Meeting(1, 2, 2), t.TempDir()
	scene.Camera.Dark = []simulator.Span{{Start: 0.95, End: 2}}
	if err := Save(t.Context(), scene, dir, "meeting", "Two people."); err != nil {
		t.Fatal(err)
	}
	room, log := must(config.Load(filepath.Join(dir, RoomName))), slog.New(slog.DiscardHandler)
	sound := must(must(media.Probe(t.Context(), room.Array.Source, log)).OpenSound(t.Context(), log))
	defer sound.Close()
	block := slices.Collect(slices.Chunk(make([]float32, 8*simulator.BlockSize), simulator.BlockSize))
	for step := range scene.Steps() {
		if err := sound.Read(block); err != nil {
			t.Fatal(err)
		}
		for c := range block {
			if !slices.EqualFunc(block[c], step.Block[c], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1.0/32768 }) {
				t.Fatalf("channel %d differs before %g s", c+1, step.Truth.T)
			}
		}
	}

	pictures := must(must(media.Probe(t.Context(), room.Camera.Source, log)).OpenPictures(t.Context(), log))
	defer pictures.Close()
	pic := must(pictures.Read())
	for slices.Max(pic.Image.Y) > 100 {
		pic = must(pictures.Read())
	}
	if math.Abs(pic.T-1) > 0.01 {
		t.Errorf("the first dark picture is stamped %g s, want 1", pic.T)
	}
}

func TestLiveSourcesKeepTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		sound, camera := Live(simulator.Meeting(1, 1, 2))
		var heard, seen []time.Time
		stopped, start := make(chan error), time.Now()
		go func() {
			stopped <- camera.Run(ctx, func(_ *picture.Picture, captured time.Time) { seen = append(seen, captured) })
		}()
		if err := sound.Run(ctx, func(b source.Block) { heard = append(heard, b.Captured) }); !errors.Is(err, io.EOF) {
			t.Errorf("the sound ended with %v", err)
		}
		synctest.Wait()
		cancel()
		if err := <-stopped; !errors.Is(err, context.Canceled) {
			t.Errorf("the camera ended with %v", err)
		}
		if took := time.Since(start); took != time.Second || len(heard) != 10 || !slices.Equal(heard, seen) {
			t.Errorf("a second took %v, with blocks at %v and pictures at %v", took, heard, seen)
		}
	})
}

func TestARunFindsALoneTalker(t *testing.T) {
	scene := simulator.NewScene(1, 6)
	scene.People = []simulator.Person{simulator.Seated(2, 3, 0).Talking(1, 5)}
	if got := Run(scene, must(Room(scene))); len(got.Results) != 60 || got.Figures.PositionOK.Value < 80 || len(got.Events) < 2 {
		t.Errorf("%d results, %d events, figures %+v", len(got.Results), len(got.Events), got.Figures)
	}
}
