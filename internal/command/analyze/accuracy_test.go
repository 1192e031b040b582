package analyze_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"talkerd/fusion"
	"talkerd/internal/command/analyze"
	"talkerd/internal/command/scoring"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/scenes"
	"talkerd/internal/rig/testrig"
)

// A gate bounds the mean of one figure over many rooms. One room's figure moves too much with any change to gate on.
type gate struct {
	name        string
	figure      func(scoring.Figures) fusion.Measure
	least, most float64
}

func placed(f scoring.Figures) fusion.Measure   { return f.PositionOK }
func missed(f scoring.Figures) fusion.Measure   { return f.MissedSpeech }
func mistaken(f scoring.Figures) fusion.Measure { return f.FalseSpeech }
func live(f scoring.Figures) fusion.Measure     { return f.LiveDER }
func final(f scoring.Figures) fusion.Measure    { return f.FinalDER }
func hit(f scoring.Figures) fusion.Measure      { return f.HitRatio }

func wantMeans(t *testing.T, rooms []scoring.Figures, gates ...gate) {
	t.Helper()
	for _, g := range gates {
		var sum, count float64
		for _, room := range rooms {
			if figure := g.figure(room); figure.Known {
				sum, count = sum+figure.Value, count+1
			}
		}
		mean := sum / count
		if t.Logf("%s: %.1f over %v rooms", g.name, mean, count); !(mean >= g.least && mean <= g.most) {
			t.Errorf("the mean %s is %.1f, want %v to %v", g.name, mean, g.least, g.most)
		}
	}
}

// fresh scores a room of each kind for each of some seeds, by sound alone, with the shared readers' voices.
func fresh(t *testing.T, seeds uint64, kinds ...string) (rooms []scoring.Figures) {
	t.Helper()
	clips, err := rig.Clips(t.Context(), testrig.Shared(t, "speech"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range kinds {
		kind, _ := scenes.Lookup(name)
		for seed := range seeds {
			scene := kind.Draw(901+seed, clips)
			scene.Camera = nil
			room, err := rig.Room(scene)
			if err != nil {
				t.Fatal(err)
			}
			rooms = append(rooms, rig.Run(scene, room).Figures)
		}
	}
	return rooms
}

// recorded scores the shared recordings that match some patterns.
func recorded(t *testing.T, patterns ...string) (rooms []scoring.Figures) {
	t.Helper()
	for _, pattern := range patterns {
		recordings, _ := filepath.Glob(filepath.Join(testrig.Shared(t, "recordings"), pattern))
		for _, recording := range recordings {
			out := t.TempDir()
			if _, err := analyze.Run(t.Context(), analyze.Options{Input: filepath.Join(recording, "room.yaml"), Out: out, Log: slog.New(slog.DiscardHandler)}); err != nil {
				t.Fatal(err)
			}
			figures, err := scoring.Folder(out, recording)
			if err != nil {
				t.Fatal(err)
			}
			rooms = append(rooms, figures)
		}
	}
	return rooms
}

func TestAccuracyInFreshRoomsWithAnArray(t *testing.T) {
	t.Parallel()
	wantMeans(t, fresh(t, 2, "meeting", "seat-swap", "cocktail", "occlusion", "puck", "bad-install", "echoing", "far-end", "heated", "heated-puck", "wide-bar", "far-puck"),
		gate{"share placed", placed, 90, 100}, gate{"missed speech", missed, 0, 3}, gate{"live DER", live, 0, 9.5}, gate{"final DER", final, 0, 6})
}

func TestAccuracyInFreshRoomsWithOneMicrophone(t *testing.T) {
	t.Parallel()
	wantMeans(t, fresh(t, 12, "one-mic"), gate{"missed speech", missed, 0, 2}, gate{"live DER", live, 0, 20}, gate{"final DER", final, 0, 9})
}

func TestAccuracyOnRealRecordings(t *testing.T) {
	t.Parallel()
	wantMeans(t, recorded(t, "real-ami-*", "real-debate", "real-phone"), gate{"live DER", live, 0, 38}, gate{"final DER", final, 0, 27})
	wantMeans(t, recorded(t, "real-music", "real-sounds"), gate{"false speech", mistaken, 0, 3})
}

func TestAccuracyOfTheBox(t *testing.T) {
	t.Parallel()
	wantMeans(t, recorded(t, "real-talk-*", "meeting", "cocktail", "occlusion", "puck", "television"), gate{"hit ratio", hit, 92, 100})
}
