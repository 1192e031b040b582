package scenes

import (
	"reflect"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
	"talkerd/internal/rig/simulator"
)

func TestEveryDrawIsAPossibleRoom(t *testing.T) {
	for _, kind := range Kinds {
		if !reflect.DeepEqual(kind.Draw(1, nil), kind.Draw(1, nil)) || kind.Draw(1, nil).Size == kind.Draw(2, nil).Size {
			t.Errorf("%s: the seed does not decide the draw", kind.Name)
		}
		for seed := range uint64(100) {
			for _, fault := range faults(kind.Draw(seed, nil)) {
				t.Errorf("%s %d: %s", kind.Name, seed, fault)
			}
		}
	}
}

// faults lists what cannot be in a scene.
func faults(s simulator.Scene) (found []string) {
	for _, m := range s.Array.Microphones {
		if !simulator.Inset(s.Size, 0).Contains(floor.Below(m)) || m.Z > s.Size.Z {
			found = append(found, "a microphone is outside the room")
		}
	}
	for i, p := range s.People {
		for k, stop := range p.Path {
			if len(p.Talks) > 0 && s.Area.Contains(stop.Place) == p.Outsider {
				found = append(found, simulator.Name(i)+" is on the wrong side of the area's edge")
			}
			before := p.Path[max(k-1, 0)]
			if stop.T < before.T || !s.Table.Empty() && s.Table.Contains(r2.Scale(0.5, r2.Add(before.Place, stop.Place))) {
				found = append(found, simulator.Name(i)+" walks back in time or through the table")
			}
		}
	}
	return found
}

func TestClipsAreDealtOnceEach(t *testing.T) {
	kind, _ := Lookup("one-mic")
	people := kind.Draw(1, [][]float32{{1}, {2}}).People
	if a, b, c := people[0].Voice, people[1].Voice, people[2].Voice; a.Clip[0] == b.Clip[0] || c.Clip != nil || c.Pitch == 0 {
		t.Errorf("the voices are %v, %v and %v", a, b, c)
	}
}
