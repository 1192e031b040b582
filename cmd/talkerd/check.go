package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"talkerd/config"
	"talkerd/internal/command/check"
	"talkerd/internal/input/live"
)

type checkCommand struct {
	Room    string        `arg:"" name:"room.yaml" help:"The room file."`
	Offline bool          `help:"Judge the file, its geometry and its voices alone: open no device or connection."`
	For     time.Duration `default:"6s" help:"How long to listen and watch."`
}

func (checkCommand) Help() string {
	return `Talk while it listens. Stop the room's service first, since a sound card serves one program at a time. It exits 1 if a part fails.

Examples:

  talkerd check boardroom.yaml
  talkerd check --offline boardroom.yaml`
}

func (c checkCommand) Validate() error {
	if c.For < time.Second {
		return errors.New("--for is too short to judge a microphone; give 1s or more")
	}
	return nil
}

func (c checkCommand) Run(ctx context.Context, log *slog.Logger) error {
	room, err := config.Load(c.Room)
	if err != nil {
		return err
	}
	var failed []string
	show := func(findings []check.Finding) {
		for _, finding := range findings {
			if finding.Print(os.Stdout); finding.Verdict == check.Failed {
				failed = append(failed, finding.Part)
			}
		}
	}
	show(append(check.File(room), check.Voices(ctx, room, log)))
	var findings []check.Finding
	if !c.Offline {
		if room.Array.Live {
			fmt.Fprintf(os.Stderr, "Listening for %v. Please talk.\n", c.For)
		}
		sound, camera := live.Open(room, log)
		findings = check.Parts(ctx, room, check.Sources{Sound: sound, Camera: camera, For: c.For})
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if show(findings); failed != nil {
		return fmt.Errorf("%s: failed: %s", c.Room, strings.Join(failed, ", "))
	}
	return nil
}
