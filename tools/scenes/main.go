// Command scenes writes random simulated recordings with their truth, for
// talkerd analyze and talkerd score.
package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/scenes"
)

type command struct {
	Kinds    []string `arg:"" optional:"" enum:"${kinds}" help:"Any of ${kinds}. The default is all."`
	Out      string   `required:"" type:"path" placeholder:"DIR" help:"Where to write a folder KIND-SEED for each scene."`
	Seed     []uint64 `default:"1" help:"The seeds to draw each kind with."`
	Speech   string   `type:"existingdir" placeholder:"DIR" help:"A folder with one FLAC or WAV clip a voice. Without it, voices are synthetic."`
	NoCamera bool     `help:"Leave the camera out, which is far quicker."`
}

func main() {
	var names []string
	for _, kind := range scenes.Kinds {
		names = append(names, kind.Name)
	}
	var c command
	parsed := kong.Parse(&c, kong.Description("Write random simulated recordings with their truth."), kong.Vars{"kinds": strings.Join(names, ", ")})
	parsed.FatalIfErrorf(c.write(context.Background()))
}

func (c *command) write(ctx context.Context) error {
	clips, err := rig.Clips(ctx, c.Speech)
	if err != nil {
		return err
	}
	for _, seed := range c.Seed {
		for _, kind := range scenes.Kinds {
			if len(c.Kinds) > 0 && !slices.Contains(c.Kinds, kind.Name) {
				continue
			}
			scene, name := kind.Draw(seed, clips), fmt.Sprintf("%s-%d", kind.Name, seed)
			if c.NoCamera {
				scene.Camera = nil
			}
			about := fmt.Sprintf("%s People: %d. Room: %.1f by %.1f by %.1f m. T60: %.2f s.",
				kind.About, len(scene.People), scene.Size.X, scene.Size.Y, scene.Size.Z, scene.T60)
			if err := rig.Save(ctx, scene, filepath.Join(c.Out, name), name, about); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Println(filepath.Join(c.Out, name))
		}
	}
	return nil
}
