package pipeline

import (
	"talkerd/array"
	"talkerd/fusion"
	"talkerd/tdoa"
)

// Ears are the pipeline up to the correlations, for an array whose geometry is in doubt.
type Ears struct {
	hearing *hearing
	blocks  int
}

// NewEars returns ears for a room of two or more microphones.
func NewEars(room Room) *Ears {
	room.Evidence = 0 // nothing is tracked
	e := &Ears{hearing: newHearing(room)}
	e.hearing.correlator = tdoa.NewCorrelatorOf(room.Array, tdoa.AllPairs(room.Array))
	return e
}

// Hear takes in a block, as Step does. It returns the correlation of every
// two microphones, valid until the next call, or nil if nobody spoke.
func (e *Ears) Hear(block [][]float32) *tdoa.Correlation {
	e.blocks++
	t := float64(e.blocks) * fusion.FramePeriod
	spoke := e.hearing.listen(t, block)
	if frame := e.hearing.correlate(t, spoke); spoke {
		return frame.Correlation
	}
	return nil
}

// Faults returns the microphones that do not work now. The next call of Hear overwrites them.
func (e *Ears) Faults() []array.Fault { return e.hearing.health.Faults() }
