package ekf

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"
)

// disagreement is how far the calibration's paths from some mouths are from the true ones, in metres, apart from a constant.
func disagreement(s *calibration, truth []r3.Vec, mouths []r3.Vec) (sum float64) {
	paths, misses := make([]path, len(truth)), make([]float64, len(truth))
	for _, mouth := range mouths {
		s.trace(paths, mouth)
		for m, microphone := range truth {
			misses[m] = paths[m].length - r3.Norm(r3.Sub(mouth, microphone))
		}
		sum += stat.StdDev(misses, nil) / float64(len(mouths))
	}
	return sum
}

func TestSpeechCorrectsPairsThatWereMeasuredWrongly(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	truth := wallPairs()
	for m, offset := range []r3.Vec{{X: 0.04, Y: 0.03}, {X: 0.04, Y: -0.03}, {X: -0.03, Y: 0.04}, {X: -0.04, Y: -0.04}} {
		truth[2*m], truth[2*m+1] = r3.Add(truth[2*m], offset), r3.Add(truth[2*m+1], offset)
	}
	var mouths []r3.Vec
	for range 14 {
		mouths = append(mouths, r3.Vec{X: 0.8 + 4.4*rng.Float64(), Y: 0.8 + 3.4*rng.Float64(), Z: 1.2 + 0.4*rng.Float64()})
	}
	s := newStage(t, wallPairs(), boardroom)
	s.field.microphones = truth
	before := disagreement(s.calibration, truth, mouths)
	for _, mouth := range mouths {
		s.play(spotFrames, voice{mouth: 0.6})
	}
	if after := disagreement(s.calibration, truth, mouths); after > 0.75*before {
		t.Errorf("paths were off by %.3f m, and are off by %.3f m after %d spots", before, after, len(s.calibration.spots))
	}
}
