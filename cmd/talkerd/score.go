package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"talkerd/internal/command/scoring"
	"talkerd/internal/output/report"
)

type scoreCommand struct {
	Dir   string `arg:"" help:"A folder that analyze wrote."`
	Truth string `arg:"" help:"A .jsonl or .rttm file of truth, or a folder with truth.jsonl, truth.rttm or both."`
	Plot  string `placeholder:"FILE" help:"Also draw the precision-recall and hit-ratio curves, as SVG. They need analyze --heatmaps."`
}

func (scoreCommand) Help() string {
	return `Prints one JSON object with every figure for which there is truth.

Examples:

  talkerd score results meeting.rttm
  talkerd score results recordings/meeting --plot curves.svg`
}

func (c scoreCommand) Run() error {
	figures, err := scoring.Folder(c.Dir, c.Truth)
	if err != nil {
		return err
	}
	if c.Plot != "" {
		if err := c.plot(figures.Curve); err != nil {
			return err
		}
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(figures)
}

func (c scoreCommand) plot(curve []scoring.Point) error {
	if curve == nil {
		return fmt.Errorf("--plot: there are no curves to draw; write %s with talkerd analyze --heatmaps, and give truth that has boxes", c.Dir)
	}
	var drawing bytes.Buffer
	if err := report.Curves(&drawing, curve); err != nil {
		return err
	}
	if err := os.WriteFile(c.Plot, drawing.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--plot: %w; name a file that you can write to", err)
	}
	return nil
}
