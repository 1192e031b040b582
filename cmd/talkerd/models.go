package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"talkerd/config"
	"talkerd/internal/input/models"
)

type modelsCommand struct {
	Fetch fetchCommand `cmd:"" help:"Download the published speaker model, CAM++, which tells real voices apart better."`
}

type fetchCommand struct {
	Room string `arg:"" optional:"" help:"A room file, whose models folder is used."`
	To   string `type:"path" placeholder:"DIR" help:"The folder to download into."`
}

func (fetchCommand) Help() string {
	return `It is 28 MB, from its makers' repository on ModelScope, under the Apache License 2.0. Rooms and analyze use it from their next start, with no further setting. Delete the file to go back to the built-in model.

Examples:

  talkerd models fetch
  sudo talkerd models fetch /etc/talkerd/boardroom.yaml`
}

func (c fetchCommand) Run(ctx context.Context) error {
	folder := config.DefaultModels()
	if c.Room != "" {
		room, err := config.Load(c.Room)
		if err != nil {
			return err
		}
		folder = room.Models
	}
	if folder = cmp.Or(c.To, folder); folder == "" {
		return errors.New("this user has no state folder; name one with --to, and as models in the room file")
	}
	bar := progressbar.DefaultBytesSilent(models.Published.Size)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar = progressbar.DefaultBytes(models.Published.Size)
	}
	path, err := models.Published.Fetch(ctx, folder, bar)
	if err == nil {
		fmt.Println("The model is in", path)
	}
	return err
}
