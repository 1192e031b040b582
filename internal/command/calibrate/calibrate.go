// Package calibrate corrects a room file's array from speech at known spots. It
// guides a live talker from spot to spot, or reads a recording of that; averages
// the pipeline's correlations at each; and has package resect explain them.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"talkerd/array/resect"
	"talkerd/config"
	"talkerd/internal/input/live"
	"talkerd/internal/input/media"
	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
)

// Options says what to calibrate.
type Options struct {
	Room  *config.Room
	Spots []Spot
	// Recording, unless empty, is a sound file to hear instead of the room's own source.
	Recording string
	// Prompts is where a live talker is told what to do.
	Prompts io.Writer
	Log     *slog.Logger
}

// Run returns the corrected room file, headed by comments that say what was wrong and give the errors before and after.
func Run(ctx context.Context, options Options) ([]byte, error) {
	room := options.Room
	if len(room.Sensing.Array.Microphones) < 2 {
		return nil, room.Refuse("array.microphones", "has one microphone, and so no geometry to correct", "run the room as it is")
	}
	var sound source.Sound = recording{cmp.Or(options.Recording, room.Array.Source), room, options.Log}
	var prompts io.Writer
	if options.Recording == "" && room.Array.Live {
		sound, _ = live.Open(room, options.Log)
		prompts = options.Prompts
	}
	if cause, remedy := checkSpots(options.Spots, room.Sensing, prompts != nil); cause != "" {
		return nil, &config.Error{Path: "--spot", Problems: []config.Problem{{Cause: cause, Remedy: remedy}}}
	}
	draft, err := room.Draft()
	if err != nil {
		return nil, err
	}

	heard, faults, err := listen(ctx, room.Sensing, sound, options.Spots, prompts)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted; nothing was corrected")
	} else if err != nil {
		return nil, err
	}
	solution, err := resect.Solve(room.Sensing.Array, heard)
	if err != nil {
		return nil, fmt.Errorf("no correction can be trusted: %w", err)
	}
	correct(draft, room, solution)
	text, err := draft.Text()
	return append(report(room.Sensing.Array, options.Spots, faults, solution), text...), err
}

// recording is a sound file that plays as fast as it is heard. Its blocks are valid until the next.
type recording struct {
	path string
	room *config.Room
	log  *slog.Logger
}

// Run implements source.Sound.
func (r recording) Run(ctx context.Context, deliver func(source.Block)) error {
	sound, err := media.OpenArray(ctx, r.path, r.room.Channels(), r.log)
	if err != nil {
		return err
	}
	defer sound.Close()
	for block := pcm.NewBlock(sound.Channels()); ctx.Err() == nil; deliver(source.Block{Samples: block}) {
		if err := sound.Read(block); err != nil {
			return fmt.Errorf("%s: %w", r.path, err)
		}
	}
	return ctx.Err()
}
