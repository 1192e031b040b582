package array

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// These tests need no working microphone to compare with, so they find a fault that all channels share.
const (
	// A channel is steady once its level has stayed within steadyDB for steadyBlocks.
	steadyDB, steadyBlocks = 2.0, 30
	// Hum repeats with a correlation over humming, and hiss has one under hissing between neighbouring samples. A room rumbles.
	humming, hissing = 0.98, 0.3
	// A working microphone's own hiss lies between these levels, in dB relative to full scale, at any usable gain.
	faintestHissDB, loudestHissDB = -80.0, -45.0
	// Two channels whose edges correlate over copied are one signal, and under distinct are not.
	// edgeSamples is how many of a block's are compared.
	copied, distinct, edgeSamples = 0.995, 0.9, 512
	// A channel that has come back from digital silence gateOpenings times, never sounding for gateBlocks in between, has a noise gate.
	gateOpenings, gateBlocks = 2, 300
)

// signal is what one channel's own samples say of it.
type signal struct {
	// hum and hiss say that the latest block was nothing else.
	hum, hiss bool
	// plateau is the level that it has kept for plateauBlocks, and proven the last plateau from which a sound lifted it.
	plateau, proven float64
	plateauBlocks   int
	// openings counts its returns from digital silence, and sounding the blocks since the last.
	openings, sounding int
	// edges are differences of the latest block's samples, of unit length. Those hold little of the
	// low frequencies, at which neighbouring microphones are alike.
	edges [edgeSamples]float32
}

// hear takes in a block that is not digital silence, without its mean, and its level.
func (s *signal) hear(samples []float32, level float64, reopened bool) {
	const period50, periods60 = spectrum.Rate / 50, 3 * spectrum.Rate / 60
	s.hum = max(repetition(samples, period50), repetition(samples, periods60)) > humming
	s.hiss = math.Abs(repetition(samples, 1)) < hissing && (level < faintestHissDB || level > loudestHissDB)

	if s.plateauBlocks++; math.Abs(level-s.plateau) > steadyDB {
		if level > s.plateau && s.plateauBlocks > verdict {
			s.proven = s.plateau
		}
		s.plateau, s.plateauBlocks = level, 0
	}
	if s.sounding++; reopened {
		s.openings, s.sounding = s.openings+1, 0
	} else if s.sounding > gateBlocks {
		s.openings = 0
	}

	edges := s.edges[:]
	vec.Sub(edges, samples[1:], samples)
	vec.Scale(edges, edges, float32(1/math.Sqrt(float64(vec.Dot(edges, edges))+math.SmallestNonzeroFloat32)))
}

// repetition returns the correlation of samples with themselves a lag later.
func repetition(samples []float32, lag int) float64 {
	early, late := samples[:len(samples)-lag], samples[lag:]
	return float64(vec.Dot(early, late)) / math.Sqrt(float64(vec.Dot(early, early))*float64(vec.Dot(late, late))+math.SmallestNonzeroFloat64)
}

// lifeless returns Hum or Hiss for a channel that has long carried nothing else, or "".
// One that has heard the room over the same noise is only in a quiet room.
func (s *signal) lifeless() Condition {
	switch {
	case s.plateauBlocks < steadyBlocks || math.Abs(s.plateau-s.proven) < steadyDB:
		return ""
	case s.hum:
		return Hum
	case s.hiss:
		return Hiss
	default:
		return ""
	}
}

// silence returns the evidence that a block of digital silence gives of a dead channel. Alone, it is dead in 1.5 s.
// With the others it takes 3 s, since a stream drops out for less. Behind a noise gate those are 4 s and 5 minutes.
func (s *signal) silence(alone bool) float64 {
	gated := s.openings >= gateOpenings
	switch {
	case alone && gated:
		return verdict / 40
	case alone:
		return verdict / 15
	case gated:
		return verdict / 3000
	default:
		return verdict / 30
	}
}

// findCopies votes on whether each channel carries the same signal as another.
func (h *Health) findCopies() {
	var likeness [MaxMicrophones]float32
	for a := range h.vitals {
		for b := range a {
			if h.vitals[a].level > silenceDB && h.vitals[b].level > silenceDB {
				alike := float32(math.Abs(float64(vec.Dot(h.vitals[a].edges[:], h.vitals[b].edges[:]))))
				likeness[a], likeness[b] = max(likeness[a], alike), max(likeness[b], alike)
			}
		}
	}
	for m := range h.vitals {
		switch v := &h.vitals[m]; {
		case v.level == silenceDB || v.hum:
		case likeness[m] > copied:
			v.duplicate.add(verdict / 3)
		// Copies may each have their own hiss, so a pause clears none that has been named.
		case likeness[m] < distinct && (!v.duplicate.holds || math.Abs(v.swing) > swingDB && v.level > v.proven+noisyDB/2):
			v.duplicate.add(-verdict / 3)
		}
	}
}
