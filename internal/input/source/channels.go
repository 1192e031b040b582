package source

import (
	"fmt"

	"talkerd/array"
)

// Channels is what a room asks of its source of sound.
type Channels struct {
	// Highest is the highest channel that the room uses, from 1.
	Highest int
	// Preset names the array's preset, if it has one.
	Preset string
}

// Usual is how many channels the array is expected to have.
func (c Channels) Usual() int {
	preset, _ := array.LookupPreset(c.Preset)
	return max(c.Highest, preset.Channels)
}

// Check explains why the source called name will not do, if it offers too few channels.
func (c Channels) Check(name string, offered int) error {
	if offered >= c.Highest {
		return nil
	}
	offers := fmt.Sprintf("%s offers %d channels", name, offered)
	if offered == 1 {
		offers = name + " offers 1 channel"
	}
	if preset, ok := array.LookupPreset(c.Preset); ok {
		return fmt.Errorf("%s, but array.preset %s needs the %d of a %s; check that this is that array, and that its firmware delivers the raw microphones",
			offers, preset.Name, preset.Channels, preset.Product)
	}
	return fmt.Errorf("%s, but the room file uses channel %d; correct array.microphones and array.reference, or choose a source with more channels",
		offers, c.Highest)
}
