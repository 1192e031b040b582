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

type readersCommand struct{ trial }

func (c readersCommand) Run(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	var split, extra int
	for i, clip := range c.clips {
		scene, room, err := alone(clip, 90, c.Seed[0]+uint64(i))
		if err != nil {
			return err
		}
		f := rig.RunWith(scene, room, c.options).Figures
		if f.SpeakersFinal.Value > 1 {
			split++
		}
		if f.SpeakersLive.Value > 1 {
			extra++
		}
	}
	heading("Readers", "Split in `speakers.rttm`", "Given a second id live")
	row(strconv.Itoa(len(c.clips)), strconv.Itoa(split), strconv.Itoa(extra))
	return nil
}

// alone returns a room in which one voice talks at one microphone.
func alone(clip []float32, seconds float64, seed uint64) (simulator.Scene, pipeline.Room, error) {
	scene, room, err := unseen("one-mic", seconds, seed, [][]float32{clip})
	scene.People = scene.People[:1]
	scene.People[0].Talks = []simulator.Span{{Start: 1, End: seconds}}
	return scene, room, err
}

type namesCommand struct {
	trial
	Kinds []string `arg:"" optional:"" help:"The kinds of room. Default: meeting, puck and one-mic."`
}

// enrolSeconds at the start of each clip are for enrolling, and the rest for the meetings.
const enrolSeconds, absentPeople = 25, 12

func (c namesCommand) Run(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	voices, rest, err := c.enrol()
	if err != nil {
		return err
	}
	heading("Kind", "Enrolled people's speech named (%)", "Speech misnamed (%)", "The stranger's speech named (%)")
	for _, kind := range orElse(c.Kinds, "meeting", "puck", "one-mic") {
		var enrolled, named, stranger, mistaken, misnamed float64
		for _, seed := range c.Seed {
			scene, room, err := unseen(kind, 90, seed, rest)
			if err != nil {
				return err
			}
			names := c.invite(scene, voices, rest)
			out := rig.RunWith(scene, room, c.options)
			settled(out.Truth, func(i int) {
				want, got := names[out.Truth[i].Speaker], out.Results[i].Frame.Name
				if want == "" {
					stranger, mistaken = stranger+1, mistaken+count(got != "")
				} else {
					enrolled, named = enrolled+1, named+count(got == want)
				}
				misnamed += count(got != "" && got != want)
			})
		}
		row("`"+kind+"`", percent(named, enrolled), percent(misnamed, enrolled+stranger), percent(mistaken, stranger))
	}
	return nil
}

// enrol returns each clip's voice, as one microphone heard its start in a room of its own, and the rest of each clip.
func (c *namesCommand) enrol() (voices []pipeline.Voice, rest [][]float32, err error) {
	for i, clip := range c.clips {
		const split = enrolSeconds * simulator.Rate
		scene, _, err := alone(clip[:split], enrolSeconds, uint64(i))
		if err != nil {
			return nil, nil, err
		}
		var heard []float32
		for step := range scene.Steps() {
			heard = append(heard, step.Block[0]...)
		}
		voice, err := pipeline.Enrol(c.options.Model, strconv.Itoa(i), heard)
		if err != nil {
			return nil, nil, fmt.Errorf("clip %d cannot be enrolled: %w", i, err)
		}
		voices, rest = append(voices, voice), append(rest, clip[split:])
	}
	return voices, rest, nil
}

// invite enrols all of a scene's people but the first, and absentPeople others. It returns the name of each who is present.
func (c *namesCommand) invite(scene simulator.Scene, voices []pipeline.Voice, clips [][]float32) map[string]string {
	names, absent := map[string]string{}, 0
	c.options.Voices = nil
	for i, voice := range voices {
		seat := slices.IndexFunc(scene.People, func(p simulator.Person) bool { return len(p.Voice.Clip) > 0 && &p.Voice.Clip[0] == &clips[i][0] })
		switch {
		case seat > 0:
			names[simulator.Name(seat)], c.options.Voices = voice.Name, append(c.options.Voices, voice)
		case seat < 0 && absent < absentPeople:
			absent, c.options.Voices = absent+1, append(c.options.Voices, voice)
		}
	}
	return names
}

func count(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func percent(part, whole float64) string { return fmt.Sprintf("%.1f", 100*part/whole) }
