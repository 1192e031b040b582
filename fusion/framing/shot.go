package framing

import (
	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/internal/human"
)

// The camera's position replaces the array's where its uncertainty is under rangeShare of that.
const rangeShare = 0.5

// shoot frames the likeliest figure, or else the track alone. The odds of holding the turn count only for the dominant talker.
func (f *Framer) shoot(talker Talker, dominant bool) (shot Shot) {
	if f.model == nil {
		talker.Track = nil
	}
	track := talker.Track
	switch c, cues := f.choose(talker, dominant); {
	case c != nil:
		shot = Shot{Figure: c.ID, Box: c.Body, Head: c.Head, Cues: cues}
		if track == nil {
			break
		}
		// The figure gives the height, which wall arrays hardly measure, and takes up the calibration's error.
		if at := c.ray.locate(track, f.centroid); at.fit >= 1 {
			shot.Box, shot.Cues = projectBody(*f.model, at.mouth), cues|fusion.Array
			shot.Ranged, shot.Point, shot.Sigma = !track.Located || at.sigma < rangeShare*track.Sigma, floor.Below(at.mouth), at.sigma
		}
	case track != nil && track.Located:
		mouth := track.Position
		mouth.Z = likelyHeight(track)
		shot = Shot{Box: projectBody(*f.model, mouth), Head: projectHead(*f.model, mouth), Cues: fusion.Array}
	}
	if shot.Box = visible(shot.Box); shot.Box.Area() == 0 {
		return Shot{}
	}
	return shot
}

// likelyHeight returns that of the mouth of a talker who is not seen. In doubt they sit, since that box is on them either way.
func likelyHeight(track *ekf.Track) float64 {
	if track.Speed > human.SlowestWalk || track.Position.Z-track.HeightSigma > human.MouthHeight {
		return human.StandingMouth
	}
	return human.SeatedMouth
}
