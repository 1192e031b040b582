package framing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/picture"
)

// A figure whose motion is evenMotion is as likely to be talking as not. Errors last for
// several pictures, so each counts for independentShare.
const evenMotion, independentShare = 1.2, 0.25

// Sighting is one person in view, by the camera alone.
type Sighting struct {
	// Figure stays the same while one body is followed. It is never 0, and never reused.
	Figure int
	// Box frames the visible body.
	Box picture.Box
	// Located says that the camera is calibrated. Point is then on the ground plane, good to Sigma metres.
	Located bool
	Point   r2.Vec
	Sigma   float64
	// Speaking is the log-likelihood ratio of this frame's picture, given the sound, if they speak against if they
	// do not. It may be summed over frames, and is 0 in a frame without a new picture.
	Speaking float64
}

// Sightings appends to dst everyone who is more likely a person than not.
func (f *Framer) Sightings(dst []Sighting) []Sighting {
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		if c.prior <= 0.5 {
			continue
		}
		seen := Sighting{Figure: c.ID, Box: c.Body.Intersect(wholePicture)}
		if c.weighed {
			seen.Speaking = independentShare * (c.motion - evenMotion)
		}
		if f.model != nil {
			at := locate(*f.model, c.Head, nil, f.centroid)
			seen.Located, seen.Point, seen.Sigma = true, floor.Below(at.mouth), at.sigma
		}
		dst = append(dst, seen)
	}
	return dst
}

// Fit returns the log-likelihood ratio of track, a position or a bearing, if it is that figure's
// against if it is anywhere. It is 0 without a calibration, or if there is no such figure.
func (f *Framer) Fit(figure int, track *ekf.Track) float64 {
	for i := range f.candidates.all {
		if c := &f.candidates.all[i]; c.ID == figure && f.model != nil {
			return math.Log(locate(*f.model, c.Head, track, f.centroid).fit + strayFit)
		}
	}
	return 0
}

// At returns the shot of whoever is at track, by geometry alone. It changes nothing, so it serves any number of tracks a frame.
func (f *Framer) At(track *ekf.Track) (shot Shot) {
	if f.model == nil {
		return Shot{}
	}
	if track.Located {
		mouth := track.Position
		mouth.Z = new(posture).guess(track)
		shot = Shot{Box: projectBody(*f.model, mouth, mouth.Z > standsAbove), Head: projectHead(*f.model, mouth)}
	}
	best := matchFit
	for _, c := range f.candidates.all {
		c.spot = locate(*f.model, c.Head, track, f.centroid)
		if fit := c.spot.fit * math.Sqrt(c.prior); fit > best {
			shot, best = f.atSpot(&c, c.spot.mouth.Z > standsAbove), fit
			shot.Ranged = !track.Located || shot.Sigma < rangeShare*track.Sigma
		}
	}
	if shot.Box, shot.Cues = visible(shot.Box), fusion.Array; shot.Box.Area() == 0 {
		return Shot{}
	}
	return shot
}
