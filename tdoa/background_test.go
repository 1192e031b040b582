package tdoa

import "testing"

func TestTheBackgroundHidesAFanButNotATalkerBesideIt(t *testing.T) {
	hear := func(seed uint64, fan, floor float64) *Frame {
		return correlate(t, func(h *Hop) {
			for k := range h.Floor {
				h.Floor[k] = float32(floor)
			}
		}, mix(delayed(white(seed), 4, fan), white(seed+100)), mix(delayed(white(seed), 0, fan), white(seed+200)))
	}
	const floor = 10 * 384 // the power of a bin of the fan and the hiss, under a Hann window
	background := NewBackground(hear(0, 3, floor).Pairs)
	for seed := uint64(1); !background.Known(); seed++ {
		background.Learn(hear(seed, 3, floor).Correlation)
	}
	for gain, hidden := range map[float64]bool{1: true, 10: false} {
		frame := hear(50, 3*gain, floor)
		before := frame.At(0, 4)
		if background.Remove(frame.Correlation); before < 3 || (frame.At(0, 4) < before/2) != hidden {
			t.Errorf("a source %v times the fan went from %.1f to %.1f", gain, before, frame.At(0, 4))
		}
	}
}
