package place

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func at(t, x, y float64) *Fix {
	return &Fix{Known: true, Located: true, Frames: 40, Clock: Clock{Elapsed: t}, At: r2.Vec{X: x, Y: y}, Sigma: 0.05}
}

func bearing(t, azimuth float64) *Fix {
	return &Fix{Known: true, Frames: 40, Clock: Clock{Elapsed: t}, Azimuth: azimuth, AzimuthSigma: 2}
}

// A ratio of two densities averages 1 under the second: here, a place drawn at random.
func TestAMoveGivesARatioOfDensities(t *testing.T) {
	const steps = 200
	ratio := func(a, b *Fix) float64 { return Between(a, b).Density(Settled, 1) }
	side := math.Sqrt(floorArea)
	var onFloor, onCircle float64
	for i := range steps {
		onCircle += ratio(bearing(0, 5), bearing(60, 360*float64(i)/steps)) / steps
		for j := range steps {
			onFloor += ratio(at(0, side/2, side/2), at(60, side*float64(i)/steps, side*float64(j)/steps)) / (steps * steps)
		}
	}
	if math.Abs(onFloor-1) > 0.02 || math.Abs(onCircle-1) > 0.02 {
		t.Errorf("the ratio averages %.3f over the floor and %.3f over the bearings", onFloor, onCircle)
	}
}

func TestLinksRankAsPeopleMove(t *testing.T) {
	seat, glimpse := at(0, 1, 1), at(0.1, 4, 1)
	glimpse.Frames = 1
	odds := []float64{
		Link(seat, at(30, 1.05, 1), Settled), // the same seat
		Link(seat, &Fix{}, Settled),          // no place
		Link(seat, glimpse, Settled),         // one frame elsewhere, which may be an echo
		Link(seat, at(30, 4, 1), Settled),    // another seat, later
		Link(seat, at(0.3, 4, 1), Settled),   // another seat, with no time to get there
	}
	for i := 1; i < len(odds); i++ {
		if odds[i] > odds[i-1]-1 {
			t.Fatalf("the log odds are %.1f", odds)
		}
	}
}

func TestBearingsWrapRound(t *testing.T) {
	if !Near(bearing(0, 358), bearing(9, 3)) || Near(bearing(0, 358), bearing(9, 178)) {
		t.Error("358 degrees is not near 3, or is near 178")
	}
}

func TestOnlySomeoneWhoKeepsMovingIsRestless(t *testing.T) {
	restlessness := func(xs ...float64) float64 {
		var path Path
		for i, x := range xs {
			fix := at(20*float64(i), x, 1)
			path.Visit(fix, fix)
		}
		return path.Restlessness()
	}
	if once, always := restlessness(1, 1, 1, 1, 1, 4, 4, 4, 4, 4), restlessness(1, 4, 2, 5, 3); once > 0.05 || always < 0.4 {
		t.Errorf("one who changed seats once leaves with probability %.2f, and one who always does with %.2f", once, always)
	}
}

func TestASeatSaysLittleAfterABreakAndMuchAfterAsLongATalk(t *testing.T) {
	later, afterBreak := at(600, 1, 1), at(600, 1, 1)
	afterBreak.Idle = 570
	if talk, idle := Link(at(0, 1, 1), later, Settled), Link(at(0, 1, 1), afterBreak, Settled); talk < 2 || idle > 0 {
		t.Errorf("the same seat is worth %.1f after ten minutes of talk, and %.1f after a break", talk, idle)
	}
}
