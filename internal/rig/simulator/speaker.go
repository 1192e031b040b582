package simulator

import (
	"math"
	"math/rand/v2"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/rig/simulator/acoustics"
	"talkerd/internal/rig/simulator/voice"
)

const (
	// talkerLevel is the root mean square of a usual talker's direct sound 1 m ahead: 32 dB under full scale.
	talkerLevel = 0.025

	hop             = 320 // samples that start, stop and are measured together
	hopSeconds      = float64(hop) / Rate
	fadeIn, fadeOut = 0.01, 0.04 // seconds at the ends of a turn
	loudnessHistory = 128        // hops, enough for any camera's lag
)

// A speaker turns a voice on and off, and plays it into the room.
type speaker struct {
	stream  voice.Stream
	source  *acoustics.Source
	gain    float32
	talking Span // the turn under way, if any

	levels [loudnessHistory]float64 // of the latest hops, about 1 during speech
	hops   int                      // spoken so far
}

// newSpeaker returns a speaker with voice v, or the synthetic voice number fallback if v is empty.
func newSpeaker(v voice.Voice, fallback int, level float64, field *acoustics.Field, rng *rand.Rand) *speaker {
	if len(v.Clip) == 0 && v.Pitch == 0 {
		v = voice.Synthetic(fallback)
	}
	return &speaker{stream: v.Open(rng), source: field.NewSource(rng), gain: float32(talkerLevel * fromDecibels(level))}
}

// speak fills dry with the next block of speech, which is silent outside talks.
func (s *speaker) speak(dry []float32, scene *Scene, talks []Span) {
	for ; len(dry) > 0; dry, s.hops = dry[hop:], s.hops+1 {
		part, middle := dry[:hop], scene.looped((float64(s.hops)+0.5)*hopSeconds)
		talk, talking := spanAt(talks, middle)
		if !talking {
			clear(part)
		} else {
			if talk != s.talking {
				s.stream.Begin()
			}
			s.stream.Read(part)
			for i := range part {
				t := middle + float64(i-hop/2)/Rate
				part[i] *= float32(min(max(t-talk.Start, 0)/fadeIn, max(talk.End-t, 0)/fadeOut, 1))
			}
		}
		s.talking = talk
		s.levels[s.hops%loudnessHistory] = math.Sqrt(float64(vec.Dot(part, part)) / hop)
		vec.Scale(part, part, s.gain)
	}
}

// loudness returns the speech's mean level over the seconds before t.
func (s *speaker) loudness(t, seconds float64) float64 {
	end, count := min(int(math.Round(t/hopSeconds)), s.hops), int(seconds/hopSeconds)
	var sum float64
	for i := max(end-count, 0); i < end; i++ {
		sum += s.levels[i%loudnessHistory]
	}
	return sum / float64(count)
}
