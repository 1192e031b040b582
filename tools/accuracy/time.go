package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"talkerd/internal/pipeline"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
)

type breaksCommand struct {
	trial
	Kinds []string `arg:"" optional:"" help:"The kinds of room. Default: meeting and puck."`
}

func (c breaksCommand) Run(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	heading("Kind", "After the break", "Speech given an earlier id (%)", "Speech given that seat's earlier id (%)")
	for _, kind := range orElse(c.Kinds, "meeting", "puck") {
		for _, who := range []string{"The same people", "Others"} {
			var spoken, earlier, own float64
			for _, seed := range c.Seed {
				first, second, room, err := c.meetings(kind, seed, who == "Others")
				if err != nil {
					return err
				}
				stages := pipeline.New(room, c.options)
				seats, given := map[string]string{}, map[string]bool{}
				play(stages, first, func(seat, id string) { seats[seat], given[id] = id, id != "" })
				stages.Skip(600)
				play(stages, second, func(seat, id string) {
					spoken, earlier, own = spoken+1, earlier+count(given[id]), own+count(id != "" && id == seats[seat])
				})
			}
			row("`"+kind+"`", who, percent(earlier, spoken), percent(own, spoken))
		}
	}
	return nil
}

// meetings returns two in the same seats, with the first and the second half of the same clips or of others.
func (c *breaksCommand) meetings(kind string, seed uint64, others bool) (first, second simulator.Scene, room pipeline.Room, err error) {
	var early, late [][]float32
	for _, clip := range c.clips {
		early, late = append(early, clip[:len(clip)/2]), append(late, clip[len(clip)/2:])
	}
	half := len(c.clips) / 2
	if first, room, err = unseen(kind, 90, seed, early[:half]); err != nil {
		return first, second, room, err
	}
	if others {
		late = late[half:]
	}
	second, _, err = unseen(kind, 90, seed, late[:half])
	return first, second, room, err
}

// play steps through a scene, and calls visit with the true and the given speaker of each settled frame.
func play(stages *pipeline.Pipeline, scene simulator.Scene, visit func(seat, id string)) {
	var truth []simulator.Truth
	var ids []string
	for step := range scene.Steps() {
		truth, ids = append(truth, step.Truth), append(ids, stages.Step(step.Block, nil).Frame.Speaker)
	}
	stages.Interrupt()
	settled(truth, func(i int) { visit(truth[i].Speaker, ids[i]) })
}

type loopsCommand struct {
	trial
	Kinds   []string `arg:"" optional:"" help:"The kinds of room. Default: puck and one-mic."`
	Minutes int      `default:"30" help:"How long to play each two-minute meeting for."`
}

func (c loopsCommand) Run(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	heading("Room", "People", "Speakers after 2 minutes", fmt.Sprintf("After %d", c.Minutes), "Live ids")
	c.options.Hindsight = true
	for _, kind := range orElse(c.Kinds, "puck", "one-mic") {
		for _, seed := range c.Seed {
			scene, room, err := unseen(kind, 120, seed, c.clips)
			if err != nil {
				return err
			}
			var blocks [][][]float32
			for step := range scene.Steps() {
				block := slices.Clone(step.Block)
				for i := range block {
					block[i] = slices.Clone(block[i])
				}
				blocks = append(blocks, block)
			}
			stages, ids := pipeline.New(room, c.options), map[string]bool{"": true}
			for i := range c.Minutes * len(blocks) / 2 {
				ids[stages.Step(blocks[i%len(blocks)], nil).Frame.Speaker] = true
			}
			once := rig.RunWith(scene, room, c.options).Figures
			row(fmt.Sprintf("`%s` %d", kind, seed), cell("%.0f", once.SpeakersTrue), cell("%.0f", once.SpeakersFinal),
				strconv.Itoa(len(stages.Hindsight().Speakers)), strconv.Itoa(len(ids)-1))
		}
	}
	return nil
}
