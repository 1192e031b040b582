package pipeline_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
)

// rewired plays a scene to the pipeline of a room, with each block as wire returns it. It returns the results
// and the share of the speech from a time on that was reported.
func rewired(scene simulator.Scene, room pipeline.Room, from float64, wire func(t float64, block [][]float32) [][]float32) (results []pipeline.Result, reported float64) {
	stages, spoken := pipeline.New(room, pipeline.Options{}), 0.0
	for step := range scene.Steps() {
		result := stages.Step(wire(step.Truth.T, step.Block), nil)
		if results = append(results, result); step.Truth.Speaker != "" && step.Truth.T > from {
			if spoken++; result.Frame.Speaking {
				reported++
			}
		}
	}
	return results, reported / spoken
}

func roomOf(t *testing.T, scene simulator.Scene) pipeline.Room {
	t.Helper()
	room, err := rig.Room(scene)
	if err != nil {
		t.Fatal(err)
	}
	return room
}

func asWired(_ float64, block [][]float32) [][]float32 { return block }

func TestAReferenceThatIsAMicrophoneIsNamedAndItsTalkersAreReported(t *testing.T) {
	t.Parallel()
	table := simulator.Ring(r3.Vec{X: 3, Y: 2.5, Z: 0.78}, 0.032, 4)
	for name, test := range map[string]struct {
		array     simulator.Array
		reference r3.Vec
	}{
		"a lectern's, beside wall pairs":    {simulator.NewScene(0, 0).Array, r3.Vec{X: 2.15, Y: 2.95, Z: 1.1}},
		"a lectern's, beside a table array": {table, r3.Vec{X: 2.15, Y: 2.95, Z: 1.1}},
		"one of the array's own":            {table, r3.Vec{X: 3.02, Y: 2.52, Z: 0.78}},
	} {
		scene := twoTalkers(8, 14)
		scene.Array = test.array
		room := roomOf(t, scene)
		scene.Array.Microphones = append(slices.Clone(scene.Array.Microphones), test.reference)
		room.Reference = len(scene.Array.Microphones)
		// The talker at the lectern first passes for the far end, and speaks again from 10 s.
		results, reported := rewired(scene, room, 11, asWired)
		if faults := results[len(results)-1].Faults; !slices.Equal(faults, []array.Fault{{Channel: room.Reference, Condition: array.Miswired}}) || reported < 0.9 {
			t.Errorf("%s: the faults are %v, and %.2f of the later speech was reported", name, faults, reported)
		}
	}
}

func TestATrueReferenceIsNoFaultAndAMendedOneClears(t *testing.T) {
	t.Parallel()
	for _, delay := range []float64{0, 0.04, 0.055, 0.2} {
		scene := twoTalkers(9, 12)
		scene.Array.Reference = true
		scene.Loudspeaker = &simulator.Loudspeaker{Position: r3.Vec{X: 3, Y: 4.8, Z: 1.4}, Facing: 270, Delay: delay, Talks: []simulator.Span{{Start: 0, End: 12}}}
		results, _ := rewired(scene, roomOf(t, scene), 0, asWired)
		if i := slices.IndexFunc(results, func(r pipeline.Result) bool { return len(r.Faults) > 0 }); i >= 0 {
			t.Errorf("a loudspeaker %v s late gave %v", delay, results[i].Faults)
		}
	}
	scene := twoTalkers(10, 28)
	scene.Array.Reference = true
	results, _ := rewired(scene, roomOf(t, scene), 0, func(t float64, block [][]float32) [][]float32 {
		if t < 4 {
			block[8] = block[0]
		}
		return block
	})
	if during, after := results[39].Faults, results[len(results)-1].Faults; len(during) != 1 || len(after) != 0 {
		t.Errorf("the faults went from %v to %v", during, after)
	}
}

func TestOneSignalOnEveryChannelIsNamedAndGivesSpeechWithNoBearing(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(11, 6)
	scene.Array = simulator.Ring(r3.Vec{X: 3, Y: 2.5, Z: 0.78}, 0.032, 4)
	results, reported := rewired(scene, roomOf(t, scene), 0, func(_ float64, block [][]float32) [][]float32 { return slices.Repeat(block[:1], 4) })
	if faults := results[len(results)-1].Faults; len(faults) != 4 || faults[0].Condition != array.Duplicate || reported < 0.9 {
		t.Errorf("the faults are %v, and %.2f of the speech was reported", faults, reported)
	}
	if slices.ContainsFunc(results, func(r pipeline.Result) bool { return r.Frame.Azimuth.Known }) {
		t.Error("a bearing was given")
	}
}

func TestAWideBarPlacesTalkersWithNoPairsNamed(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(12, 10)
	scene.Array = simulator.Line(r3.Vec{X: 3, Y: 0.12, Z: 1.7}, 0, 0.56, 4)
	scene.People[0].Path[0].Place.Y = 2.2
	if ok := overhear(t, scene).Figures.PositionOK.Value; ok < 85 {
		t.Errorf("%v%% of the speech was placed", ok)
	}
}
