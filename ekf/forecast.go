package ekf

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/internal/human"
	"talkerd/tdoa"
)

// usualPeak is the z-score of a pair that is a metre from a talker, in a
// simulated room with a T60 of half a second. It falls with the distance.
const usualPeak = 13.0

// Forecast says how well an array will place a talker, before anyone has spoken. It is not safe for concurrent use.
type Forecast struct {
	space       *space
	calibration *calibration
	fitter      *fitter
	silence     *tdoa.Correlation
}

// Expect returns the Forecast for an array. area is where the talkers are; it may be nil.
func Expect(g *array.Geometry, area floor.Polygon) Forecast {
	pairs := tdoa.Pairs(g)
	return Forecast{space: newSpace(g, area), calibration: newCalibration(g), fitter: newFitter(g, pairs), silence: tdoa.NewCorrelation(pairs)}
}

// At returns the Sigma and AzimuthSigma of the track of someone who stands still
// at a point, in an ordinary room. What the array cannot observe there is infinite.
func (f Forecast) At(point r2.Vec) (metres, degrees float64) {
	if f.space.observes == array.Nothing {
		return math.Inf(1), math.Inf(1)
	}
	mouth := r3.Vec{X: point.X, Y: point.Y, Z: human.MouthHeight}
	paths := make([]path, len(f.calibration.stated))
	f.calibration.trace(paths, mouth)
	var matches []match
	k := source{filter: filter{mean: [states]float64{mouth.X, mouth.Y, mouth.Z}}}
	for p, pair := range f.fitter.pairs {
		a, b := paths[pair.A].length, paths[pair.B].length
		height := min(usualPeak/math.Sqrt(a*b), tdoa.PeakCap)
		matches = append(matches, match{p, tdoa.Peak{Delay: (a - b) / tdoa.MetresPerSample, Height: height}})
		k.clarity, f.silence.Active[p] = k.clarity+pair.Weight*height, true
	}
	k.clarity /= f.silence.Norm()
	prior := diffusePrior(mouth)
	k.measurement = f.fitter.replay(&prior, f.calibration, matches)
	track := k.track(0, f.space)
	if !track.Located {
		track.Sigma = math.Inf(1)
	}
	return track.Sigma, track.AzimuthSigma
}
