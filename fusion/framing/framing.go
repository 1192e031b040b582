// Package framing decides where in the picture the talker is. The people seen,
// their motion and heat, the array's track and the speaker's blob go in; one
// box comes out, with the cues that it rests on, and a position where the
// camera supplies the range to a bearing.
package framing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/cca/lips"
	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/fusion/camera"
	"talkerd/fusion/figure"
	"talkerd/internal/vec"
	"talkerd/picture"
)

// Talker is what the other stages know of whoever is speaking.
type Talker struct {
	// Track is the array's, or nil.
	Track *ekf.Track
	// Speaker is the diarizer's number, or 0, and NewVoice says that it has just noticed a change of voice.
	Speaker  int
	NewVoice bool
	// Blob is where the speaker moves, or nil, and BlobTrust from 0 to 1 how well that is known.
	Blob      *picture.Map
	BlobTrust float64
	// Information is the mutual information between the sound and each place, or nil.
	Information *picture.Map
}

// Shot is where the talker is.
type Shot struct {
	// Box frames their visible body. It is empty if they are out of view or cannot be told.
	Box picture.Box
	// Cues are those that Box rests on.
	Cues fusion.Cues
	// Ranged says that the camera has turned a bearing into Point, which is good to Sigma metres.
	Ranged bool
	Point  r2.Vec
	Sigma  float64
}

// Framer follows the talker from frame to frame.
type Framer struct {
	model    *camera.Model
	centroid r2.Vec
	lips     *lips.Meter

	candidates candidates
	moved      bool
	standing   bool
	shown      picture.Box
}

// NewFramer returns the Framer of a room whose array measures azimuths from centroid.
func NewFramer(centroid r2.Vec) *Framer { return &Framer{centroid: centroid, lips: lips.NewMeter()} }

// Calibrate gives the camera's pose. Without one, the track cannot be put in the picture.
func (f *Framer) Calibrate(model camera.Model) { f.model = &model }

// See takes in the people in a new picture, the likeliest first.
func (f *Framer) See(figures []figure.Figure) { f.candidates.replace(figures) }

// Weigh takes in how they have just moved, and whether there was speech meanwhile.
func (f *Framer) Weigh(m Movement, speech bool) {
	hottest := float64(vec.Sum(m.Heat.V)) + 1e-3
	f.candidates.pass(handover * R[1])
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		activity := 0.5 * R[0] * f.activity(c, m, hottest)
		c.recent = recentKeep*c.recent + activity
		if speech {
			c.belief *= math.Exp(activity)
		}
	}
	f.candidates.normalise()
	f.moved = f.moved || speech
}

// Rest takes in a frame in which nobody speaks.
func (f *Framer) Rest() {
	f.candidates.pass(pauseHandover)
	f.moved = false
}

// Frame returns the shot of a frame in which someone speaks.
func (f *Framer) Frame(talker Talker) Shot {
	if talker.NewVoice {
		f.candidates.restart()
	}
	shot := f.choose(talker)
	shot.Box = visible(shot.Box)
	if shot.Box.Area() > 0 {
		f.shown = steady(f.shown, shot.Box)
		shot.Box = f.shown
	}
	return shot
}

func (f *Framer) choose(talker Talker) Shot {
	track := talker.Track
	if f.model == nil {
		track = nil
	}
	if track != nil && track.Located {
		f.standing = track.Position.Z > standsAbove || f.standing && track.Position.Z > sitsBelow
		return Shot{Box: project(*f.model, track.Position, f.standing), Cues: fusion.Array}
	}
	var best *candidate
	var most float64
	var at spot
	for i := range f.candidates.all {
		c := &f.candidates.all[i]
		score := c.belief + 0.01*c.standing
		var here spot
		if track != nil {
			here = locate(*f.model, c.Head, track, f.centroid)
			score *= here.fit + 0.01
		}
		if score > most {
			best, most, at = c, score, here
		}
	}
	if best == nil {
		return Shot{}
	}
	if track != nil && at.fit > 1 {
		return Shot{Box: project(*f.model, at.mouth, at.mouth.Z > standsAbove), Cues: fusion.Array | fusion.CCA, Ranged: true, Point: floor.Below(at.mouth), Sigma: at.sigma}
	}
	return Shot{Box: best.Body, Cues: fusion.CCA}
}
