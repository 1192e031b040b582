package main

import (
	"context"
	"log/slog"
	"os/signal"
	"syscall"

	"talkerd/config"
	"talkerd/internal/command/daemon"
	"talkerd/internal/input/live"
)

type runCommand struct {
	Room string `arg:"" name:"room.yaml" help:"The room file."`
}

func (runCommand) Help() string {
	return `An array, camera or broker that is absent is reported and tried again. Recordings play in real time, and the daemon stops at the end of the sound.

Examples:

  talkerd run boardroom.yaml
  talkerd run boardroom.yaml --log-level debug`
}

func (c runCommand) Run(ctx context.Context, log *slog.Logger) error {
	room, err := config.Load(c.Room)
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // A reader of the log that goes away must not stop the room.
	sound, camera := live.Open(room, log)
	return daemon.Run(ctx, daemon.Options{Room: room, Sound: sound, Camera: camera, Log: log})
}
