package calibrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"talkerd/array"
	"talkerd/array/resect"
	"talkerd/fusion"
	"talkerd/internal/input/source"
	"talkerd/internal/pipeline"
)

// listen returns the paths from each spot, and the microphones that were at fault in the end.
// With prompts it guides a live talker; without, the sound is a recording.
func listen(ctx context.Context, room pipeline.Room, sound source.Sound, spots []Spot, prompts io.Writer) ([]resect.Spot, []array.Fault, error) {
	var d director = &byPauses{spots: spots}
	if prompts != nil {
		d = &guide{spots: spots, prompts: prompts}
	} else if spots[0].timed() {
		d = &byTimes{spots, make([]take, len(spots))}
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	front, blocks, wanted := pipeline.NewFrontEnd(room), 0, true
	err := sound.Run(ctx, func(block source.Block) {
		if blocks++; wanted && !d.hear(float64(blocks)*fusion.FramePeriod, front.Hear(block.Samples)) {
			wanted = false
			stop()
		}
	})
	if wanted && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}

	takes, err := d.takes()
	if err != nil {
		return nil, nil, err
	}
	heard := make([]resect.Spot, len(spots))
	for i, spot := range spots {
		if heard[i], err = takes[i].measure(spot); err != nil {
			return nil, nil, fmt.Errorf("at spot %d, %w", i+1, err)
		}
	}
	return heard, slices.Clone(front.Faults()), nil
}
