package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"talkerd/config"
	"talkerd/internal/command/record"
	"talkerd/internal/input/live"
)

type recordCommand struct {
	Room string        `arg:"" name:"room.yaml" help:"The room file."`
	Out  string        `required:"" placeholder:"DIR" help:"The folder for the recording. Only an earlier recording in it is replaced."`
	For  time.Duration `placeholder:"60s" help:"Stop after this long. Without it, record until Ctrl-C."`
}

func (recordCommand) Help() string {
	return `This stores the room's sound and pictures, so tell those who are in it. Stop the room's service first. It refuses while the room's privacy switch is off.

Examples:

  talkerd record boardroom.yaml --out monday --for 2m
  talkerd analyze monday/room.yaml --out results`
}

func (c recordCommand) Validate() error {
	if c.For < 0 {
		return errors.New("--for is negative; give a time like 60s")
	}
	return nil
}

func (c recordCommand) Run(ctx context.Context, log *slog.Logger) error {
	room, err := config.Load(c.Room)
	if err != nil {
		return err
	}
	// A terminal that goes away ends the recording in good order, unless nohup says to go on.
	if !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	sound, camera := live.Open(room, log)
	saved, err := record.Run(ctx, record.Options{
		Room: room, Sound: sound, Camera: camera, Out: c.Out, For: c.For,
		Started: func() { fmt.Fprintln(os.Stderr, "Recording. Ctrl-C stops it.") },
	})
	if saved > 0 {
		fmt.Printf("Saved %v as %s\n", saved, filepath.Join(c.Out, record.RoomName))
	}
	return err
}
