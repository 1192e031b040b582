package framing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/internal/vision/camera"
	"talkerd/picture"
)

const (
	// headMetres is the width of a head's silhouette, hair and small movements
	// included. As found it is good to headSpread, as a logarithm.
	headMetres, headSpread = 0.21, 0.22
	// mouthRow is how far down a head's box the mouth is.
	mouthRow = 0.65
	// The height of a mouth, in metres, and its spread among adults.
	seatedMouth, seatedSpread     = 1.18, 0.07
	standingMouth, standingSpread = 1.58, 0.1
	// oddHeights is the density, a metre, of every other height: children, stools and stages.
	oddHeights = 0.05
	// sightSigma is how far a mouth may be from the ray drawn to it, in metres:
	// the errors of the head's box and of the calibration, and how far a talker moves while the picture is late.
	sightSigma = 0.06
	// trackSlack adds the error of the microphones' survey, which a position bears and a bearing does not.
	trackSlack = 0.09
	// A ray is searched from e^-depthReach to e^depthReach times the depth that the head's size implies, in depthSteps.
	depthReach, depthSteps = 0.6, 60
	// floorArea, in square metres, is how widely a talker might be found by chance.
	floorArea = 20
)

// spot is where in the room a head in the picture is.
type spot struct {
	mouth r3.Vec
	// sigma is the uncertainty on the floor, in metres.
	sigma float64
	// fit is how much likelier the track is if this is its talker than by chance.
	fit float64
}

// locate finds the mouth along the ray through a head, from the head's size,
// the heights that mouths have, and track if that is not nil.
func locate(model camera.Model, head picture.Box, track *ekf.Track, centroid r2.Vec) spot {
	ray := model.Ray(r2.Vec{X: head.Centre().X, Y: head.Part(0, 0, 1, mouthRow)[3]})
	likely := model.Focal * headMetres / (head[2] - head[0]) / r3.Dot(ray, model.Forward)
	var prior, total, first, second float64
	for step := range depthSteps + 1 {
		off := depthReach * (2*float64(step)/depthSteps - 1)
		distance := likely * math.Exp(off)
		at := r3.Add(model.Position, r3.Scale(distance, ray))
		weight := normal(off, headSpread) * (normal(at.Z-seatedMouth, seatedSpread) + normal(at.Z-standingMouth, standingSpread) + oddHeights)
		prior += weight
		if track != nil {
			weight *= agreement(track, centroid, at)
		}
		total, first, second = total+weight, first+weight*distance, second+weight*distance*distance
	}
	if total == 0 {
		return spot{mouth: r3.Add(model.Position, r3.Scale(likely, ray)), sigma: likely * headSpread}
	}
	mean := first / total
	along := math.Sqrt(max(second/total-mean*mean, 0)) * math.Hypot(ray.X, ray.Y)
	return spot{mouth: r3.Add(model.Position, r3.Scale(mean, ray)), sigma: math.Hypot(along, sightSigma), fit: total / prior}
}

// agreement returns how much likelier track is for a mouth at p than for one anywhere.
func agreement(track *ekf.Track, centroid r2.Vec, p r3.Vec) float64 {
	to := r2.Sub(floor.Below(p), centroid)
	if !track.Located {
		sigma := math.Hypot(track.AzimuthSigma, math.Atan2(sightSigma, r2.Norm(to))*180/math.Pi)
		return 360 * normal(floor.Turn(track.Azimuth, floor.Azimuth(centroid, floor.Below(p))), sigma)
	}
	// A compact array knows the bearing far better than the range.
	off, heading := floor.Below(r3.Sub(p, track.Position)), floor.Heading(track.Azimuth)
	aside := min(track.Sigma, r2.Norm(to)*track.AzimuthSigma*math.Pi/180)
	return floorArea * normal(r2.Dot(off, heading), math.Hypot(track.Sigma, trackSlack)) * normal(r2.Cross(off, heading), math.Hypot(aside, trackSlack))
}

// normal is the density of a Gaussian, cut off where it no longer matters.
func normal(off, sigma float64) float64 {
	z := off / sigma
	if z*z > 36 {
		return 0
	}
	return math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
}
