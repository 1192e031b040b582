package speech

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// fillHops is how many hops the window takes to fill after silence.
	fillHops = spectrum.Window / spectrum.Hop
	// Most of a voice's power lies in these bins, 150 Hz to 4 kHz.
	voiceLow, voiceHigh = 10, 256
)

// channel is the noise floor and the voice activity of the microphones, or of the reference.
type channel struct {
	noise *noiseTracker
	vad   *vad
	bands [spectrum.HopsPerBlock]Bands
	// ratio is the latest hop's power over floor.
	floor, ratio bins
	// measured says that the block has had a hop.
	measured  bool
	soundHops int // since digital silence, up to a full window
}

func newChannel() *channel {
	s := &channel{noise: newNoiseTracker(), vad: newVAD()}
	s.floor = s.noise.floor
	return s
}

// measure takes in a hop, in which there may be an echo. It reports false for digital silence.
func (s *channel) measure(power []float32, echoing bool) bool {
	s.measured = true
	// A muted input says nothing about the room's noise, which will be back.
	if s.soundHops = min(s.soundHops+1, fillHops+1); vec.Max(power) < leastPower {
		s.soundHops = 0
	}
	if s.soundHops > fillHops {
		s.noise.update(power, echoing || s.vad.speaking())
	}
	if s.soundHops == 0 || s.noise.hops == 0 {
		clear(s.ratio[:])
		return false
	}
	s.floor = s.noise.floor
	vec.Div(s.ratio[:], power, s.floor[:])
	return true
}

// snr returns the latest hop's level over the floor, in decibels.
func (s *channel) snr() float32 { return decibels(max(mean(s.ratio[voiceLow:voiceHigh]), 1)) }
