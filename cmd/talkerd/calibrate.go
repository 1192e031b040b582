package main

import (
	"context"
	"log/slog"
	"os"

	"talkerd/config"
	"talkerd/internal/command/calibrate"
)

type calibrateCommand struct {
	Room      string           `arg:"" name:"room.yaml" help:"The room file. It is not changed."`
	Spots     []calibrate.Spot `name:"spot" sep:"none" placeholder:"X,Y[,Z][@FROM-TO]" help:"A place to speak at, in metres; give three or more, in order. Z is the height of the mouth, 1.58 unless given. FROM-TO are its seconds in a recording."`
	Recording string           `type:"existingfile" placeholder:"FILE" help:"Hear this sound file, and not the room's own source."`
}

func (calibrateCommand) Help() string {
	return `Finds swapped channels, and an array or a pair that is turned, mirrored or out of place. It prints the corrected room file, with the errors before and after.

Live, it tells you when to talk and when to move on. In a recording, talk for 5 s at each spot and be silent for 3 s between them, or give the times.

Examples:

  talkerd calibrate boardroom.yaml --spot=1,1 --spot=4,1 --spot=5,3.5 --spot=1.5,4 > corrected.yaml
  talkerd calibrate walk/room.yaml --spot=1,1@2-8 --spot=4,1@12-18 --spot=5,3.5,1.2@22-28`
}

func (c calibrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	room, err := config.Load(c.Room)
	if err != nil {
		return err
	}
	text, err := calibrate.Run(ctx, calibrate.Options{Room: room, Spots: c.Spots, Recording: c.Recording, Prompts: os.Stderr, Log: log})
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(text)
	return err
}
