package rig

import (
	"talkerd/fusion"
	"talkerd/internal/command/scoring"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/simulator"
)

// Outcome is what the pipeline made of a scene.
type Outcome struct {
	// Results and Truth have one entry a step.
	Results []pipeline.Result
	Truth   []simulator.Truth
	// Events holds all events, down to the end of a turn that was open when the scene ended.
	Events    []fusion.Event
	Hindsight pipeline.Hindsight
	Figures   scoring.Figures
}

// Run plays a scene that ends through the pipeline, and scores the outcome.
// room is the scene's Room, with any settings changed.
func Run(scene simulator.Scene, room pipeline.Room) Outcome {
	return RunWith(scene, room, pipeline.Options{})
}

// RunWith is Run with a speaker model and enrolled voices.
func RunWith(scene simulator.Scene, room pipeline.Room, options pipeline.Options) Outcome {
	var out Outcome
	var frames []fusion.Frame
	var truth []scoring.Truth
	options.Prefix, options.Hindsight = "s", true
	stages := pipeline.New(room, options)
	for step := range scene.Steps() {
		result := stages.Step(step.Block, step.Picture)
		out.Results, out.Truth, out.Events = append(out.Results, result), append(out.Truth, step.Truth), append(out.Events, result.Events...)
		frames, truth = append(frames, result.Frame), append(truth, Truth(room, step.Truth))
	}
	out.Events = append(out.Events, stages.Interrupt().Events...)
	out.Hindsight = stages.Hindsight()

	speech, found := []scoring.Span{}, []scoring.Span{}
	for _, turn := range scene.Turns() {
		speech = append(speech, scoring.Span{Start: turn.Start, End: turn.End, Speaker: turn.Speaker})
	}
	for _, span := range out.Hindsight.Spans {
		found = append(found, scoring.Span{Start: span.Start, End: span.End, Speaker: span.Speaker})
	}
	out.Figures = scoring.Score(truth, frames, speech, found)
	return out
}
