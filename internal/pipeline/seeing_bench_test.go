package pipeline

import (
	"testing"

	"talkerd/array"
	"talkerd/fusion"
	"talkerd/fusion/framing"
	"talkerd/internal/rig/simulator"
	"talkerd/picture"
)

// BenchmarkSeeing times all of the work on one picture, of which there are ten a second.
func BenchmarkSeeing(b *testing.B) {
	for name, people := range map[string]int{"meeting": 4, "empty": 0} {
		b.Run(name, func(b *testing.B) {
			scene := simulator.Meeting(1, 10, 4)
			scene.T60, scene.People = 0, scene.People[:people]
			geometry, err := array.New([]array.Microphone{{Channel: 1}}, nil)
			if err != nil {
				b.Fatal(err)
			}
			room := Room{Array: geometry, Camera: true, Evidence: fusion.DefaultCues}
			var pictures []picture.Picture
			var sounds []heard
			ears := New(room, Options{})
			for step := range scene.Steps() {
				ears.Step(step.Block, nil)
				pictures, sounds = append(pictures, *step.Picture), append(sounds, ears.hearing.out)
			}
			eyes := newSeeing(room)
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				pic, sound := &pictures[n%len(pictures)], &sounds[n%len(sounds)]
				pic.T = float64(n+1) * fusion.FramePeriod
				eyes.watch(pic.T, pic, sound)
				eyes.frame(sound, framing.Talker{}, &fusion.Evidence{})
			}
		})
	}
}
