package pipeline_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/fusion"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/voice"
)

// wantIDsStay fails unless each person ends all their turns from a time on with one id, which is nobody else's,
// and hindsight finds those people and no others.
func wantIDsStay(t *testing.T, scene simulator.Scene, out rig.Outcome, from float64) {
	t.Helper()
	var ids []string
	for i, person := range scene.People {
		var own []string
		for _, talk := range person.Talks {
			if talk.Start >= from {
				own = append(own, out.Results[int((talk.End-0.5)/simulator.Period)].Frame.Speaker)
			}
		}
		if len(slices.Compact(slices.Clone(own))) != 1 || own[0] == "" || slices.Contains(ids, own[0]) {
			t.Fatalf("%s ends their turns as %q, and those before them as %q", simulator.Name(i), own, ids)
		}
		ids = append(ids, own[0])
	}
	if f := out.Figures; len(out.Hindsight.Speakers) != len(ids) || f.FinalDER.Value > 6 {
		t.Errorf("hindsight finds %d speakers, with an error of %.1f%%", len(out.Hindsight.Speakers), f.FinalDER.Value)
	}
}

// inTurn has the people talk one after another, for some seconds each and with gaps between, and returns when the last gap ends.
func inTurn(people []simulator.Person, t float64, rounds int, seconds, gap float64) float64 {
	for i := range rounds * len(people) {
		people[i%len(people)] = people[i%len(people)].Talking(t, t+seconds)
		t += seconds + gap
	}
	return t
}

func TestTwoSeatsKeepTwoIDsThroughLongSilences(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(5, 0)
	scene.Array = simulator.Ring(r3.Vec{X: 3, Y: 2.5, Z: 0.8}, 0.05, 4)
	scene.People = []simulator.Person{simulator.Seated(2, 3, 330), simulator.Seated(4, 3.2, 210)}
	away := inTurn(scene.People, 1, 2, 4, 20)
	scene.Duration = inTurn(scene.People[1:], inTurn(scene.People[:1], away, 12, 4, 20), 1, 4, 1)
	out := overhear(t, scene)
	wantIDsStay(t, scene, out, 0)
	if ids := out.Figures.SpeakersLive.Value; ids != 2 {
		t.Errorf("%v ids were given", ids)
	}
}

func TestIDsGoWithPeopleWhoTradeSeats(t *testing.T) {
	t.Parallel()
	scene := simulator.NewScene(6, 0)
	people := []simulator.Person{simulator.Seated(2, 3.4, 290), simulator.Seated(4, 3.4, 250), simulator.Seated(3, 1.5, 90)}
	trade := inTurn(people, 1, 3, 4, 0.8)
	people[0], people[1] = people[0].Walking(trade, 0.8, people[1].Last()), people[1].Walking(trade+1, 0.8, people[0].Last())
	scene.People, scene.Duration = people, inTurn(people, trade+6, 2, 5, 0.8)
	wantIDsStay(t, scene, overhear(t, scene), 0)
}

func TestTheDemosWalkerKeepsOneID(t *testing.T) {
	t.Parallel()
	scene := simulator.Demo()
	scene.Duration = 2 * scene.Loop
	for i := range scene.People { // the script holds the turns of one loop
		talks := &scene.People[i].Talks
		for _, talk := range *talks {
			*talks = append(*talks, simulator.Span{Start: talk.Start + scene.Loop, End: talk.End + scene.Loop})
		}
	}
	wantIDsStay(t, scene, overhear(t, scene), 0)
}

func TestOneMicrophoneTellsVoicesApartWithOrWithoutACamera(t *testing.T) {
	t.Parallel()
	scene := simulator.Meeting(7, 60, 3)
	scene.Array, scene.Camera.Calibration = simulator.Single(r3.Vec{X: 3, Y: 2.7, Z: 0.8}), simulator.Uncalibrated
	for i := range scene.People {
		scene.People[i].Talks, scene.People[i].Voice = nil, voice.Synthetic([]int{0, 3, 5}[i])
	}
	scene.Duration = inTurn(scene.People, 1, 4, 4, 0.3)
	for _, cues := range []fusion.Cues{fusion.Voice, fusion.Voice | fusion.Eigenblob} {
		room, err := rig.Room(scene)
		if err != nil {
			t.Fatal(err)
		}
		room.Evidence = cues
		out := rig.Run(scene, room)
		wantIDsStay(t, scene, out, scene.Duration/2)
		for _, speaker := range out.Hindsight.Speakers {
			if (speaker.Blob != nil) != cues.Has(fusion.Eigenblob) {
				t.Errorf("with the cues %v, %s has the box %v", cues, speaker.ID, speaker.Box)
			}
		}
	}
}
