package analyze_test

import (
	"encoding/json"
	"flag"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"talkerd/internal/command/analyze"
	"talkerd/internal/command/scoring"
	"talkerd/internal/rig/testrig"
)

var accept = flag.Bool("accept", false, "take the figures on the shared recordings as the new baseline")

const baselineFile = "testdata/accuracy.json"

// tolerances says by how much each figure may worsen. It is negative where higher is better.
var tolerances = map[string]float64{
	"position_ok": -2, "position_m": 0.015, "azimuth_ok": -2, "azimuth_deg": 0.5, "missed_speech": 2, "false_speech": 3,
	"live_der": 3, "final_der": 2, "switch_s": 0.11, "hit_ratio": -3, "box_iou": -0.04,
}

type figures map[string]float64

func measure(t *testing.T, recording string) figures {
	out := t.TempDir()
	if _, err := analyze.Run(t.Context(), analyze.Options{Input: filepath.Join(recording, "room.yaml"), Out: out, Log: slog.New(slog.DiscardHandler)}); err != nil {
		t.Fatal(err)
	}
	scored, err := scoring.Folder(out, recording)
	if err != nil {
		t.Fatal(err)
	}
	var got figures
	if text, err := json.Marshal(scored); err != nil || json.Unmarshal(text, &got) != nil {
		t.Fatalf("the figures %+v are not all numbers: %v", scored, err)
	}
	maps.DeleteFunc(got, func(name string, _ float64) bool { return tolerances[name] == 0 && name != "speakers_final" })
	return got
}

func TestAccuracyOnTheSharedRecordingsHasNotRegressed(t *testing.T) {
	recordings := testrig.Shared(t, "recordings")
	var baseline map[string]figures
	if text, err := os.ReadFile(baselineFile); err != nil || json.Unmarshal(text, &baseline) != nil || len(baseline) == 0 {
		t.Fatalf("%s holds no baseline: %v", baselineFile, err)
	}
	for _, name := range slices.Sorted(maps.Keys(baseline)) {
		t.Run(name, func(t *testing.T) {
			got := measure(t, filepath.Join(recordings, name))
			if *accept {
				baseline[name] = got
			}
			for figure, was := range baseline[name] {
				now, known := got[figure]
				if tolerance := tolerances[figure]; !known || tolerance >= 0 && now > was+tolerance || tolerance <= 0 && now < was+tolerance {
					t.Errorf("%s went from %v to %v", figure, was, now)
				}
			}
		})
	}
	if *accept {
		text, err := json.MarshalIndent(baseline, "", " ")
		if err == nil {
			err = os.WriteFile(baselineFile, append(text, '\n'), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
