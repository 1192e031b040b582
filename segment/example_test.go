package segment_test

import (
	"fmt"

	"talkerd/internal/speech/embedding"
	"talkerd/segment"
)

// Two people take turns of 3 s, with no pause between. Here an embedding has two values.
func Example() {
	voices := [][]float32{{1, 0.1}, {0.1, 1}}
	var frames []*segment.Frame
	for tick := range 120 {
		frames = append(frames, &segment.Frame{Tick: tick, Voice: embedding.Voice{Sum: voices[tick/30%2], Seconds: segment.FrameSeconds}})
	}
	calibration := embedding.Calibration{Size: 2, HalfSeconds: 0.1, Same: 1, SameSpread: 0.05, Different: 0.2, DifferentSpread: 0.2, Noise: 0.02}
	result := segment.Diarize(frames, segment.Options{Scoring: embedding.Scoring{Room: calibration, Enrolled: calibration}, Complete: true})
	for tick, label := range result.Labels {
		if tick == 0 || label != result.Labels[tick-1] {
			fmt.Printf("%.1f s: speaker %d\n", float64(tick)*segment.FrameSeconds, label)
		}
	}
	// Output:
	// 0.0 s: speaker 0
	// 3.0 s: speaker 1
	// 6.0 s: speaker 0
	// 9.0 s: speaker 1
}
