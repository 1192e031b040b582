package array

import "fmt"

// Condition is what is wrong with a channel.
type Condition string

// The conditions of a microphone, which Health finds. A reversed one is corrected. Hum and Hiss are found
// only if no microphone works, and leave them in use so that the first sound is heard. The others are left out.
const (
	Dead      Condition = "dead"
	Clipping  Condition = "clipping"
	Noisy     Condition = "noisy"
	Reversed  Condition = "reversed"
	Duplicate Condition = "duplicate"
	Hum       Condition = "hum"
	Hiss      Condition = "hiss"
)

// Miswired is the condition of a reference channel that carries a talker of the room. It is then ignored.
const Miswired Condition = "miswired"

// Conditions lists every Condition of a microphone.
func Conditions() []Condition {
	return []Condition{Dead, Clipping, Noisy, Reversed, Duplicate, Hum, Hiss}
}

// advice holds the words for each Condition, wherever it is shown.
var advice = map[Condition]struct{ symptom, remedy string }{
	Dead:     {"is dead", "check its cable, phantom power, mute switch and gain, and its channel in the room file"},
	Clipping: {"is clipping", "turn its gain down"},
	Noisy:    {"is noisy", "check its cable and its gain, and that the channel is a microphone and no playback or processed mix"},
	Reversed: {"is reversed", "talkerd corrects that, but check pins 2 and 3 of its cable"},
	Duplicate: {
		"carries the same signal as another",
		"have the device send each raw microphone: load its multichannel firmware, turn off any mono mix, and check the channels in the room file",
	},
	Hum:  {"carries only mains hum", "check that its microphone is plugged in and powered, and its cable's screen and earth"},
	Hiss: {"carries only hiss", "check that its microphone is plugged in and powered, and its mute switch, input selector and gain"},
	Miswired: {
		"is the reference, but carries a talker of the room",
		"send it only the far end of a call, with no microphone of the room mixed in, and check the order of the channels and array.reference",
	},
}

// Symptom says what a channel in this condition does, as in "is dead".
func (c Condition) Symptom() string { return advice[c].symptom }

// Fault names a channel that does not work as it should.
type Fault struct {
	Channel   int
	Condition Condition
}

// Cause says what is wrong, as in "channel 2 is dead".
func (f Fault) Cause() string { return fmt.Sprintf("channel %d %s", f.Channel, f.Condition.Symptom()) }

// Remedy says what the installer should do about it.
func (f Fault) Remedy() string { return advice[f.Condition].remedy }

// String returns the cause and the remedy.
func (f Fault) String() string { return f.Cause() + "; " + f.Remedy() }
