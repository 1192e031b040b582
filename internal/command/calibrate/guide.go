package calibrate

import (
	"fmt"
	"io"

	"talkerd/tdoa"
)

// patience is how long a live talker may take over one spot, in seconds.
const patience = 120

// guide directs a live talker, who needs no hand on the keyboard.
type guide struct {
	spots   []Spot
	made    []take
	open    take
	prompts io.Writer
	// asked is when the talker was sent to the present spot, or 0 if they have yet to be.
	asked float64
}

func (d *guide) hear(t float64, heard *tdoa.Correlation) bool {
	if d.asked == 0 {
		d.asked = t
		fmt.Fprintf(d.prompts, "Spot %d of %d: walk to %v in silence. Stand still, face the middle of the room, and talk.\n",
			len(d.made)+1, len(d.spots), d.spots[len(d.made)])
	}
	switch {
	case heard != nil && d.open.speech >= enoughSpeech:
		d.open.to = t // They may be walking already.
	case heard != nil:
		if d.open.add(t, heard); d.open.speech >= enoughSpeech {
			fmt.Fprint(d.prompts, "  That is enough: stop talking.\a\n")
		}
	case t <= d.open.to+pause:
	case d.open.speech >= enoughSpeech:
		d.made, d.open, d.asked = append(d.made, d.open), take{}, 0
		return len(d.made) < len(d.spots)
	default:
		if d.open.speech >= remark {
			fmt.Fprint(d.prompts, "  That was too short: at the same spot, talk again until told to stop.\n")
		}
		d.open = take{}
	}
	return t < d.asked+patience
}

func (d *guide) takes() ([]take, error) {
	if len(d.made) == len(d.spots) {
		return d.made, nil
	}
	if spot := len(d.made) + 1; d.open.speech < enoughSpeech {
		return nil, fmt.Errorf("too little speech was heard at spot %d; try the microphones with `talkerd check`", spot)
	}
	return nil, fmt.Errorf("the room did not fall silent after spot %d; turn off whatever else talks", len(d.made)+1)
}
