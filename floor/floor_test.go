package floor

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func TestDistanceFromAnLShapedRoom(t *testing.T) {
	room := Polygon{{}, {X: 4}, {X: 4, Y: 2}, {X: 2, Y: 2}, {X: 2, Y: 4}, {Y: 4}}
	reversed := slices.Clone(room)
	slices.Reverse(reversed)
	for point, want := range map[r2.Vec]float64{
		{X: 1, Y: 0.5}: -0.5, {X: 1.7, Y: 1.6}: -0.5, {X: 1, Y: 2}: -1, {X: 3, Y: 3.5}: 1, {X: 7, Y: -4}: 5, {X: -1, Y: 2}: 1,
	} {
		for _, p := range []Polygon{room, reversed} {
			if got := p.Distance(point); math.Abs(got-want) > 1e-9 || p.Contains(point) != (want < 0) {
				t.Errorf("%v is %v m outside, not %v", point, got, want)
			}
		}
	}
	if got := room.Bounds(); got != (r2.Box{Max: r2.Vec{X: 4, Y: 4}}) {
		t.Errorf("the bounds are %v", got)
	}
}

func TestARayCrossesWhatLiesAheadOfIt(t *testing.T) {
	square := Polygon{{X: 2, Y: -1}, {X: 3, Y: -1}, {X: 3, Y: 1}, {X: 2, Y: 1}}
	for azimuth, want := range map[float64]bool{0: true, 25: true, 340: true, 30: false, 180: false, 170: false} {
		if got := square.Crossed(r2.Vec{}, azimuth); got != want {
			t.Errorf("at %v degrees got %v", azimuth, got)
		}
	}
}

func TestAzimuthsRunCounterClockwiseFromX(t *testing.T) {
	from := r2.Vec{X: 1, Y: 1}
	for to, want := range map[r2.Vec]float64{{X: 2, Y: 1}: 0, {X: 1, Y: 3}: 90, {X: 0, Y: 0}: 225, {X: 2, Y: 0}: 315} {
		if got := Azimuth(from, to); math.Abs(got-want) > 1e-9 || r2.Norm(r2.Sub(Heading(want), r2.Unit(r2.Sub(to, from)))) > 1e-9 {
			t.Errorf("%v is at %v degrees, not %v", to, got, want)
		}
	}
	if left, right := Turn(350, 20), Turn(20, 350); left != 30 || right != -30 {
		t.Errorf("the turns across north are %v and %v", left, right)
	}
}
