package framing

import (
	"math"

	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
)

const (
	// matchFit is the fit at which a clear figure is taken to be a located track's talker.
	matchFit = 3.0
	// The camera's range replaces the array's where its uncertainty is under rangeShare of that.
	rangeShare = 0.5
	// refuted is the array's recent support, about three frames of none, below which the talker is not the figure.
	refuted = -5
	// A mouth's height is the mean of up to heightFrames sightings.
	heightFrames = 5
	// Whoever moves at walkingSpeed, in metres a second, is on their feet.
	walkingSpeed = 0.3
)

// atPosition frames the talker of a located track. A figure seen there gives
// the height, which wall arrays hardly measure, and takes up the calibration's error.
func (f *Framer) atPosition(track *ekf.Track) Shot {
	if track.ID != f.posture.track {
		f.posture = posture{track: track.ID}
	}
	var match *candidate
	best := matchFit
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		if fit := c.spot.fit * math.Sqrt(c.prior); fit > best {
			match, best = c, fit
		}
	}
	if match == nil {
		mouth := track.Position
		mouth.Z = f.posture.guess(track)
		return Shot{Box: projectBody(*f.model, mouth, mouth.Z > standsAbove), Head: projectHead(*f.model, mouth), Cues: fusion.Array}
	}
	f.posture.see(match.spot.mouth.Z)
	shot := f.atSpot(match, f.posture.height > standsAbove)
	shot.Ranged = shot.Sigma < rangeShare*track.Sigma
	return shot
}

// onFigure frames the likeliest figure. track, which may be nil, gives only a bearing.
func (f *Framer) onFigure(c *candidate, track *ekf.Track) Shot {
	switch {
	case track != nil && c.spot.fit > 1:
		return f.atSpot(c, c.spot.mouth.Z > standsAbove)
	case track != nil && c.support[byArray] < refuted, c.Idle():
		return Shot{}
	default:
		return Shot{Figure: c.ID, Box: c.Body, Head: c.Head, Cues: f.candidates.cuesFor(c)}
	}
}

// atSpot frames a figure whose place in the room the track has settled.
func (f *Framer) atSpot(c *candidate, standing bool) Shot {
	return Shot{
		Figure: c.ID, Box: projectBody(*f.model, c.spot.mouth, standing), Head: c.Head, Cues: fusion.Array | f.candidates.cuesFor(c),
		Ranged: true, Point: floor.Below(c.spot.mouth), Sigma: c.spot.sigma,
	}
}

// posture is what the camera has seen of the height of one track's mouth, in metres.
type posture struct {
	track             int
	height, sightings float64
}

func (p *posture) see(height float64) {
	p.sightings = min(p.sightings+1, heightFrames)
	p.height += (height - p.height) / p.sightings
}

// guess returns the height while the talker is not seen. In doubt they sit, since that box is on them either way.
func (p *posture) guess(track *ekf.Track) float64 {
	switch {
	case track.Speed > walkingSpeed:
		return standingMouth
	case p.sightings > 0:
		return p.height
	case track.Position.Z-track.HeightSigma > standsAbove:
		return standingMouth
	default:
		return seatedMouth
	}
}
