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
func TestLinkIsARatioOfDensities(t *testing.T) {
	const steps = 200
	side := math.Sqrt(floorArea)
	var onFloor, onCircle float64
	for i := range steps {
		onCircle += math.Exp(Link(bearing(0, 5), bearing(9, 360*float64(i)/steps), Settled)) / steps
		for j := range steps {
			onFloor += math.Exp(Link(at(0, side/2, side/2), at(9, side*float64(i)/steps, side*float64(j)/steps), Settled)) / (steps * steps)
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
		Link(seat, &Fix{}, Settled),           // no place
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
