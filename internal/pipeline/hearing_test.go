package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
)

func overhear(t *testing.T, scene simulator.Scene) rig.Outcome {
	t.Helper()
	room, err := rig.Room(scene)
	if err != nil {
		t.Fatal(err)
	}
	return rig.Run(scene, room)
}

// twoTalkers take turns of four seconds.
func twoTalkers(seed uint64, seconds float64) simulator.Scene {
	scene := simulator.NewScene(seed, seconds)
	scene.Area = simulator.Inset(scene.Size, 0.3)
	scene.People = []simulator.Person{simulator.Seated(2, 3.2, 300), simulator.Standing(4.1, 1.8, 150)}
	for i := 0; 1+4.5*float64(i) < seconds; i++ {
		scene.People[i%2] = scene.People[i%2].Talking(1+4.5*float64(i), min(5+4.5*float64(i), seconds))
	}
	return scene
}

func TestATableArrayGivesTheBearingOfANearAndAFarTalkerAndNoRange(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(1, 9)
	scene.Array = simulator.Ring(r3.Vec{X: 0.9, Y: 1.2, Z: 0.75}, 0.04, 4)
	for i, metres := range []float64{1.5, 4} {
		place := r2.Add(r2.Vec{X: 0.9, Y: 1.2}, r2.Scale(metres, floor.Heading(30)))
		scene.People = append(scene.People, simulator.Seated(place.X, place.Y, 210).Talking(1+4*float64(i), 4.5+4*float64(i)))
	}
	out := overhear(t, scene)
	if out.Figures.AzimuthOK.Value < 95 || slices.ContainsFunc(out.Results, func(r pipeline.Result) bool { return r.Frame.X.Known || r.Frame.Sigma.Known }) {
		t.Errorf("%v%% of the bearings are right, or a position was given", out.Figures.AzimuthOK.Value)
	}
}

func TestChannelsOfZerosAreNamedAndGiveNoTalker(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(2, 4)
	for m := range scene.Array.Microphones {
		scene.Array.Faults = append(scene.Array.Faults, simulator.Fault{Microphone: m, Kind: simulator.Dead})
	}
	out := overhear(t, scene)
	last := out.Results[len(out.Results)-1]
	if len(out.Events) != 0 || len(last.Faults) != 8 || last.Faults[7] != (array.Fault{Channel: 8, Condition: array.Dead}) {
		t.Errorf("got the events %v and the faults %v", out.Events, last.Faults)
	}
	if slices.ContainsFunc(last.Levels[:], func(level float32) bool { return math.IsNaN(float64(level)) }) {
		t.Errorf("the levels are %v", last.Levels)
	}
}

func TestAMicrophoneThatFailsIsNamedAndTrackingGoesOn(t *testing.T) {
	t.Parallel()
	for kind, condition := range map[simulator.FaultKind]array.Condition{
		simulator.Dead: array.Dead, simulator.Clipping: array.Clipping, simulator.Noisy: array.Noisy, simulator.Reversed: array.Reversed,
	} {
		scene := twoTalkers(3, 18)
		scene.Array.Faults = []simulator.Fault{{Microphone: 2, Kind: kind, From: 4}}
		out := overhear(t, scene)
		before, after := out.Results[38].Faults, out.Results[len(out.Results)-1].Faults
		if len(before) != 0 || !slices.Equal(after, []array.Fault{{Channel: 3, Condition: condition}}) || out.Figures.PositionOK.Value < 85 {
			t.Errorf("%s: the faults went from %v to %v, with %v%% of the speech placed", condition, before, after, out.Figures.PositionOK.Value)
		}
	}
}

func TestWithOneMicrophoneLeftSpeechIsStillReported(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(4, 14)
	for m := 1; m < 8; m++ {
		scene.Array.Faults = append(scene.Array.Faults, simulator.Fault{Microphone: m, Kind: simulator.Dead, From: 5.2})
	}
	out := overhear(t, scene)
	if frame := out.Results[125].Frame; out.Figures.MissedSpeech.Value > 15 || !frame.Speaking || frame.X.Known {
		t.Errorf("%v%% of the speech was missed, and late in it came %+v", out.Figures.MissedSpeech.Value, frame)
	}
}

func TestSpeechFromAnIgnoreZoneOrOutsideTheAreaIsNotReported(t *testing.T) {
	t.Parallel()
	corner := simulator.Rectangle(4.4, 3.4, 5.7, 4.7)
	for name, exclude := range map[string]func(*simulator.Scene){
		"an ignore zone": func(s *simulator.Scene) { s.Zones = []simulator.Zone{{Name: "door", Area: corner, Ignore: true}} },
		"the area":       func(s *simulator.Scene) { s.Area = simulator.Rectangle(0.3, 0.3, 4.2, 4.7) },
	} {
		scene := simulator.NewScene(5, 16)
		stranger := simulator.Standing(5, 4, 220).Talking(1, 15.5)
		stranger.Outsider, stranger.Level = true, -3
		scene.People = []simulator.Person{simulator.Seated(2, 2, 30).Talking(6, 11), stranger}
		exclude(&scene)
		if f := overhear(t, scene).Figures; f.FalseSpeech.Value > 10 || f.PositionOK.Value < 80 {
			t.Errorf("%s: %v%% of the stranger's speech was reported, and %v%% of the talker's placed", name, f.FalseSpeech.Value, f.PositionOK.Value)
		}
	}
}

func TestTwoAtOnceAreCrosstalkAndOneIsNot(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(6, 16)
	scene.People[0].Talks, scene.People[1].Talks = []simulator.Span{{Start: 1, End: 15}}, []simulator.Span{{Start: 8, End: 15}}
	var alone, together int
	for _, result := range overhear(t, scene).Results {
		if result.State.Activity == fusion.Crosstalk && result.Frame.T < 8 {
			alone++
		} else if result.State.Activity == fusion.Crosstalk {
			together++
		}
	}
	if alone > 0 || together < 25 {
		t.Errorf("crosstalk held for %d frames of one talker, and %d of the 70 with two", alone, together)
	}
}

func TestTypingDoesNotTakeTheFloor(t *testing.T) {
	t.Parallel()
	scene := twoTalkers(7, 18)
	scene.Noises = []simulator.Noise{{Kind: simulator.Typing, Position: r3.Vec{X: 3, Y: 2.5, Z: 0.8}}}
	if ok := overhear(t, scene).Figures.PositionOK.Value; ok < 90 {
		t.Errorf("%v%% of the speech was placed", ok)
	}
}
