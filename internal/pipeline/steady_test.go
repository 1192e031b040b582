// The race detector allocates by itself.
//go:build !race

package pipeline

import (
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/fusion"
	"talkerd/fusion/framing"
	"talkerd/internal/rig/simulator"
)

func TestTheSteadySignalPathAllocatesNothing(t *testing.T) {
	const settling, steady = 150, 100 // blocks
	scene := simulator.Meeting(1, (settling+steady)*fusion.FramePeriod, 1)
	scene.People[0].Talks = []simulator.Span{{Start: 1, End: scene.Duration}}
	for name, layout := range map[string]simulator.Array{"wall pairs": scene.Array, "ring": simulator.Ring(r3.Vec{X: 3, Y: 2.7, Z: 0.8}, 0.05, 8)} {
		scene.Array = layout
		var microphones []array.Microphone
		for m, position := range layout.Microphones {
			microphones = append(microphones, array.Microphone{Channel: m + 1, Position: position})
		}
		geometry, err := array.New(microphones, nil)
		if err != nil {
			t.Fatal(err)
		}

		// The diarizer is left out: its reviews are jobs of their own, and its step has its own test.
		p := New(Room{Array: geometry, Area: scene.Area, Camera: true, Evidence: fusion.DefaultCues}, Options{})
		var evidence fusion.Evidence
		var tracked, allocating int
		for i, step := range slices.Collect(scene.Steps()) {
			now, before := float64(i+1)*fusion.FramePeriod, allocations()
			spoke := p.hearing.listen(now, step.Block)
			sound := p.hearing.track(now, spoke, p.hearing.correlate(now, spoke), nil)
			p.seeing.watch(now, step.Picture, sound)
			p.seeing.frame(sound, framing.Talker{}, &evidence)
			if i >= settling && allocations() > before {
				allocating++
			}
			if i >= settling && sound.Track != nil {
				tracked++
			}
		}
		// What is not steady may allocate: a new source, a longer list of peaks, a round of the survey.
		if allocating > steady/5 || tracked < steady/2 {
			t.Errorf("%s: %d of %d blocks allocated, and a talker was tracked in %d", name, allocating, steady, tracked)
		}
	}
}

func allocations() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.Mallocs
}
