package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"talkerd/config"
	"talkerd/internal/command/analyze"
	"talkerd/internal/command/scoring"
)

// reversed is a cue that stands for playing the sound backwards: the control for what the sound contributes.
const reversed = "reversed"

type ablateCommand struct {
	Recordings string   `arg:"" type:"existingdir" help:"A folder of recordings, each a folder with room.yaml and its truth."`
	Runs       []string `arg:"" help:"NAME:CUE,CUE... for each run. The further cue \"reversed\" plays the sound backwards."`
}

func (c ablateCommand) Run(ctx context.Context) error {
	heading("Recording", "`fusion.evidence`", "Position (%)", "Live DER (%)", "Final DER (%)", "Hit ratio (%)", "Box IoU")
	for _, run := range c.Runs {
		name, cues, _ := strings.Cut(run, ":")
		f, err := measure(ctx, filepath.Join(c.Recordings, name), strings.Split(cues, ","))
		if err != nil {
			return fmt.Errorf("%s: %w", run, err)
		}
		row("`"+name+"`", strings.ReplaceAll(cues, ",", ", "), cell("%.1f", f.PositionOK), cell("%.1f", f.LiveDER), cell("%.1f", f.FinalDER), cell("%.1f", f.HitRatio), cell("%.2f", f.BoxIoU))
	}
	return nil
}

func measure(ctx context.Context, recording string, cues []string) (scoring.Figures, error) {
	scratch, err := os.MkdirTemp("", "ablate")
	if err != nil {
		return scoring.Figures{}, err
	}
	defer os.RemoveAll(scratch)
	input, out := filepath.Join(scratch, "room.yaml"), filepath.Join(scratch, "out")
	if err := rewrite(ctx, filepath.Join(recording, "room.yaml"), input, cues); err != nil {
		return scoring.Figures{}, err
	}
	if _, err := analyze.Run(ctx, analyze.Options{Input: input, Out: out, Log: slog.New(slog.DiscardHandler)}); err != nil {
		return scoring.Figures{}, err
	}
	return scoring.Folder(out, recording)
}

// rewrite copies a room file with other evidence.
func rewrite(ctx context.Context, from, to string, cues []string) error {
	room, err := config.Load(from)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	var whole struct {
		Zones any                       `yaml:"zones,omitempty"`
		Rest  map[string]map[string]any `yaml:",inline"`
	}
	if err := yaml.Unmarshal(text, &whole); err != nil {
		return err
	}
	file := whole.Rest
	file["array"]["source"] = room.Array.Source
	if camera := file["camera"]; camera != nil {
		camera["source"] = room.Camera.Source
	}
	if last := len(cues) - 1; cues[last] == reversed {
		backwards := filepath.Join(filepath.Dir(to), "backwards.wav")
		if said, err := exec.CommandContext(ctx, "ffmpeg", "-v", "error", "-i", room.Array.Source, "-af", "areverse", backwards).CombinedOutput(); err != nil {
			return fmt.Errorf("ffmpeg: %w: %s", err, said)
		}
		file["array"]["source"], cues = backwards, cues[:last]
	}
	file["fusion"] = map[string]any{"evidence": cues}
	if text, err = yaml.Marshal(whole); err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o600)
}
