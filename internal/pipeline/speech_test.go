package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/fusion"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
)

// wantOneTurn fails unless the only turn is a person's only talk, at their
// place, and is announced within so many seconds.
func wantOneTurn(t *testing.T, out rig.Outcome, person simulator.Person, within float64) {
	t.Helper()
	events := slices.DeleteFunc(slices.Clone(out.Events), func(e fusion.Event) bool { return e.Type == fusion.Update })
	if len(events) != 2 || events[0].Type != fusion.New || events[1].Type != fusion.End {
		t.Fatalf("want one new and one end, got %+v", events)
	}
	talk := person.Talks[0]
	if late := events[0].T - talk.Start; late < 0 || late > within {
		t.Errorf("the turn is announced %.1f s after it began", late)
	}
	if got, want := events[1].Duration.Value, talk.End-talk.Start; math.Abs(got-want) > within {
		t.Errorf("the turn lasted %.1f s, want %.1f", got, want)
	}
	if f := out.Figures; f.PositionOK.Value < 80 {
		t.Errorf("%.0f%% of the speech is located", f.PositionOK.Value)
	}
}

func TestTenMinutesOfAFanThenATalker(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(2, 607)
	scene.Noises = []simulator.Noise{{Kind: simulator.Fan, Position: r3.Vec{X: 5.5, Y: 0.8, Z: 2}, Level: -10}}
	scene.People = []simulator.Person{simulator.Seated(2, 3, 300).Talking(600, 605)}
	wantOneTurn(t, overhear(t, scene), scene.People[0], 0.65)
}

func TestOneTurnThenAMinuteOfRoomTone(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(4, 64)
	scene.T60 = 0.7
	scene.People = []simulator.Person{simulator.Standing(4, 2, 120).Talking(1, 4)}
	out := overhear(t, scene)
	wantOneTurn(t, out, scene.People[0], 0.55)
	for _, result := range out.Results {
		if frame := result.Frame; frame.Speaking && frame.T > 4.65 {
			t.Fatalf("still speaking at %.1f s", frame.T)
		}
	}
}

func TestSoundsThatAreNotSpeechMakeNoTalker(t *testing.T) {
	for name, kind := range map[string]simulator.NoiseKind{
		"hum": simulator.Hum, "offset": simulator.Offset, "fan": simulator.Fan, "whine": simulator.Whine,
		"typing": simulator.Typing, "knocks": simulator.Knocks, "door": simulator.Door,
		"beeps": simulator.Beeps, "squeaks": simulator.Squeaks, "rustle": simulator.Rustle,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := simulator.NewScene(3, 15)
			scene.Array = simulator.WallPairs(scene.Size, 2)
			// It is there from the start, stops, and comes back.
			during := []simulator.Span{{Start: 0, End: 5}, {Start: 8, End: 15}}
			scene.Noises = []simulator.Noise{{Kind: kind, Position: r3.Vec{X: 2, Y: 3, Z: 1}, During: during}}
			for _, result := range overhear(t, scene).Results {
				if result.Frame.Speaking {
					t.Fatalf("speaking at %.1f s", result.Frame.T)
				}
			}
		})
	}
}

func TestTheFarEndIsNoTalkerAndHidesNone(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(6, 24)
	scene.Array.Reference = true
	scene.Loudspeaker = &simulator.Loudspeaker{
		Position: r3.Vec{X: 4.5, Y: 4.3, Z: 1.4}, Facing: 250, Delay: 0.12, Talks: []simulator.Span{{Start: 1, End: 24}},
	}
	scene.People = []simulator.Person{simulator.Seated(2, 2, 45).Talking(10, 17)}
	out := overhear(t, scene)
	wantOneTurn(t, out, scene.People[0], 1.5) // the far end may mask the first words
	for _, result := range out.Results {
		at := result.Frame.T
		if alone := at > 2 && at < 10 || at > 20; alone && result.State.Activity != fusion.FarEnd {
			t.Fatalf("at %.1f s the activity is %s", at, result.State.Activity)
		}
	}
}
