package array

import (
	"errors"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

func numbered(positions ...r3.Vec) (microphones []Microphone) {
	for i, position := range positions {
		microphones = append(microphones, Microphone{Channel: i + 1, Position: position})
	}
	return microphones
}

func must(tb testing.TB, microphones []Microphone, pairs ...[2]int) *Geometry {
	tb.Helper()
	g, err := New(microphones, pairs)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func TestAWrongArrayNamesTheEntryAtFault(t *testing.T) {
	for want, microphones := range map[string][]Microphone{
		"not millimetres": numbered(r3.Vec{X: -32}, r3.Vec{X: 32}),
		"in one place":    numbered(r3.Vec{X: 1}, r3.Vec{X: 1.001}),
		"used twice":      {{Channel: 3}, {Channel: 3, Position: r3.Vec{X: 1}}},
		"no channel 0":    {{Channel: 1}, {Position: r3.Vec{X: 1}}},
	} {
		_, err := New(microphones, nil)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Microphone != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %#v, which should say %q of the second microphone", err, want)
		}
	}
}

func TestStatedPairsOverruleNearness(t *testing.T) {
	microphones := numbered(r3.Vec{}, r3.Vec{X: 0.4}, r3.Vec{X: 0.9}, r3.Vec{X: 2})
	if g := must(t, microphones); !g.Rigid(0, 2) || g.Rigid(2, 3) {
		t.Error("with no pairs, the three that are close together should share a mount")
	}
	if g := must(t, microphones, [2]int{1, 2}, [2]int{3, 4}); !g.Rigid(0, 1) || g.Rigid(1, 2) || !g.Rigid(2, 3) {
		t.Error("the stated pairs should be the mounts")
	}
}

func TestWhatEachGeometryObserves(t *testing.T) {
	room := floor.Polygon{{}, {X: 6}, {X: 6, Y: 5}, {Y: 5}}
	puck, _ := LookupPreset("respeaker-usb-v2")
	bar := func(y float64) []Microphone {
		return numbered(r3.Vec{X: 2.9, Y: y, Z: 1}, r3.Vec{X: 3, Y: y, Z: 1}, r3.Vec{X: 3.1, Y: y, Z: 1})
	}
	for name, test := range map[string]struct {
		microphones []Microphone
		area        floor.Polygon
		want        Observability
	}{
		"one microphone":        {numbered(r3.Vec{}), room, Nothing},
		"one above another":     {numbered(r3.Vec{Z: 1}, r3.Vec{Z: 2}), room, Nothing},
		"a bar with no area":    {bar(0), nil, Nothing},
		"a bar in the middle":   {bar(2.5), room, Nothing},
		"a bar on a wall":       {bar(0), room, Bearing},
		"a puck on the table":   {puck.Place(r3.Vec{X: 3, Y: 2, Z: 0.75}, 0, false), nil, Bearing},
		"a puck on the ceiling": {puck.Place(r3.Vec{X: 3, Y: 2, Z: 2.8}, 0, true), nil, Position},
		"two wall pairs":        {numbered(r3.Vec{X: 2}, r3.Vec{X: 2.3}, r3.Vec{Y: 2}, r3.Vec{Y: 2.3}), nil, Position},
	} {
		if got := must(t, test.microphones).Observes(test.area); got != test.want {
			t.Errorf("%s observes %v, not %v", name, got, test.want)
		}
	}
}

func TestAPresetTurnsAndTurnsOver(t *testing.T) {
	puck, _ := LookupPreset("respeaker-usb-v2")
	centre := r3.Vec{X: 1, Y: 2, Z: 3}
	// Channel 3 is 32 mm along the board's -y.
	for down, want := range map[bool]r3.Vec{false: {X: 1.032, Y: 2, Z: 3}, true: {X: 0.968, Y: 2, Z: 3}} {
		if got := puck.Place(centre, 90, down)[1]; got.Channel != 3 || r3.Norm(r3.Sub(got.Position, want)) > 1e-9 {
			t.Errorf("facing down %v: got %+v, not channel 3 at %v", down, got, want)
		}
	}
	for _, name := range PresetNames() {
		preset, _ := LookupPreset(name)
		microphones := preset.Place(centre, 0, false)
		last := microphones[len(microphones)-1].Channel
		if g := must(t, microphones); r3.Norm(r3.Sub(g.Centroid, centre)) > 1e-3 || last > preset.Channels || preset.Reference != 0 && preset.Reference <= last {
			t.Errorf("%s is off centre, or its channels do not fit: %+v", name, microphones)
		}
	}
}
