package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"talkerd/fusion"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/scenes"
)

type roomsCommand struct {
	trial
	Kinds    []string `arg:"" optional:"" help:"The kinds of room. Default: all in which someone speaks."`
	Evidence []string `help:"The cues to use. Default: a room's usual ones."`
	Camera   bool     `help:"Keep the rooms' cameras, which makes it several times slower."`
	Vajaria  bool     `help:"Cluster by the paper's method."`
	Each     bool     `help:"Print each room, and not each kind."`
}

// figures are the columns, each over some rooms.
type figures struct{ placed, missed, wrong, live, final, extra, off, hit series }

func (f *figures) add(out rig.Outcome) {
	got := out.Figures
	f.placed.add(got.PositionOK)
	f.missed.add(got.MissedSpeech)
	f.wrong.add(got.FalseSpeech)
	f.live.add(got.LiveDER)
	f.final.add(got.FinalDER)
	f.extra.add(got.ExtraIDs)
	f.off.add(fusion.Measured(math.Abs(got.SpeakersFinal.Value - got.SpeakersTrue.Value)))
	f.hit.add(got.HitRatio)
}

func (f *figures) print(name string, sum func(series) fusion.Measure) {
	cells := []string{name}
	for _, s := range []series{f.placed, f.missed, f.wrong, f.live, f.final, f.extra, f.off, f.hit} {
		cells = append(cells, cell("%.1f", sum(s)))
	}
	row(cells...)
}

func (c roomsCommand) Run(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	var cues fusion.Cues
	for _, name := range c.Evidence {
		cue, err := fusion.ParseCue(name)
		if err != nil {
			return err
		}
		cues |= cue
	}
	heading("Kind", "Within 0.3 m", "Missed", "False", "Live DER", "Final DER", "Extra ids", "Speakers off", "Hit ratio")
	var all figures
	for _, kind := range scenes.Kinds {
		if kind.Name == "nobody" || len(c.Kinds) > 0 && !slices.Contains(c.Kinds, kind.Name) {
			continue
		}
		var some figures
		for _, seed := range c.Seed {
			scene := kind.Draw(seed, c.clips)
			if !c.Camera {
				scene.Camera = nil
			}
			room, err := rig.Room(scene)
			if err != nil {
				return err
			}
			room.Evidence, room.Vajaria = cmp.Or(cues, room.Evidence), c.Vajaria
			out := rig.RunWith(scene, room, c.options)
			all.add(out)
			if some.add(out); c.Each {
				some.print(fmt.Sprintf("`%s` %d", kind.Name, seed), series.mean)
				some = figures{}
			}
		}
		if !c.Each {
			some.print("`"+kind.Name+"`", series.mean)
		}
	}
	all.print("Mean", series.mean)
	all.print("Median", series.median)
	return nil
}
