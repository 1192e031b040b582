package voice

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"talkerd/internal/dsp/vec"
)

func say(v Voice, seconds int) []float32 {
	speech := make([]float32, seconds*rate)
	v.Open(rand.New(rand.NewPCG(3, 4))).Read(speech)
	return speech
}

func power(x []float32) float64 { return float64(vec.Dot(x, x)) / float64(len(x)) }

// longestPause returns the longest time, in seconds, that speech spends 30 dB under its mean.
func longestPause(speech []float32) float64 {
	run, longest := 0, 0
	for f := range slices.Chunk(speech, frame) {
		if run++; power(f) > 1e-3 {
			run = 0
		}
		longest = max(longest, run)
	}
	return float64(longest) * frame / rate
}

func TestSyntheticVoicesHaveTheirPitchAndTheRhythmOfSpeech(t *testing.T) {
	for n := range 8 {
		v := Synthetic(n)
		speech := say(v, 20)
		if level := 10 * math.Log10(power(speech)); math.Abs(level) > 3 {
			t.Errorf("voice %d is %.1f dB off the common level", n, level)
		}
		if pause := longestPause(speech); pause < 0.15 || pause > 0.42 {
			t.Errorf("voice %d pauses for %.2f s at most, want 0.15 to 0.4", n, pause)
		}

		const window = 640
		var pitches []float64
		for at := 0; at+2*window < len(speech); at += window {
			x, best, bestLag := speech[at:at+window], 0.0, 0
			for lag := rate / 400; lag < rate/65; lag++ {
				y := speech[at+lag:][:window]
				if r := float64(vec.Dot(x, y))/window/math.Sqrt(power(x)*power(y)) - 0.0005*float64(lag); r > best {
					best, bestLag = r, lag
				}
			}
			if best > 0.6 && power(x) > 0.05 {
				pitches = append(pitches, rate/float64(bestLag))
			}
		}
		slices.Sort(pitches)
		if voiced := float64(len(pitches)*window) / float64(len(speech)); voiced < 0.35 || voiced > 0.8 {
			t.Fatalf("voice %d is voiced for %.0f%% of the time, want 35 to 80", n, 100*voiced)
		}
		low, median, high := pitches[len(pitches)/10], pitches[len(pitches)/2], pitches[len(pitches)*9/10]
		if math.Abs(median/v.Pitch-1) > 0.08 || high/low < 1.15 {
			t.Errorf("voice %d: pitch %.0f Hz (%.0f to %.0f), want an intonation round %.0f", n, median, low, high, v.Pitch)
		}
	}
}

func TestABreathBetweenTwoPausesIsNoSpeech(t *testing.T) {
	breath, pause := say(Synthetic(2), 1), make([]float32, rate/2)
	vec.Scale(breath, breath, 0.07)
	speech := say(Voice{Clip: slices.Concat(say(Synthetic(0), 2), pause, breath, pause, say(Synthetic(1), 2))}, 12)
	for part := range slices.Chunk(speech, rate/2) {
		if level := 10 * math.Log10(power(part)); level < -18 {
			t.Fatalf("half a second is %.0f dB under the speech", -level)
		}
	}
}

func TestAClipLosesItsLongPausesAndItsGain(t *testing.T) {
	clip := slices.Concat(make([]float32, rate), say(Synthetic(0), 2), make([]float32, 3*rate), say(Synthetic(1), 2))
	vec.Scale(clip, clip, 0.01)
	speech := say(Voice{Clip: clip}, 12)
	if pause := longestPause(speech); pause > 0.42 {
		t.Errorf("a pause of %.2f s is left", pause)
	}
	if level := 10 * math.Log10(power(speech)); math.Abs(level) > 1 {
		t.Errorf("the level is %.1f dB off", level)
	}
}
