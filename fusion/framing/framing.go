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
	"talkerd/picture"
)

// Talker is what the other stages know of whoever is speaking.
type Talker struct {
	// Track is the array's, or nil.
	Track *ekf.Track
	// Speaker is the diarizer's number, or 0, and NewVoice says that it has just noticed a change of voice.
	Speaker int
	Quiet   float64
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

	candidates      candidates
	weighed         bool
	speaker, track  int
	height, heights float64
	shown           picture.Box
}

// NewFramer returns the Framer of a room whose array measures azimuths from centroid.
func NewFramer(centroid r2.Vec) *Framer { return &Framer{centroid: centroid, lips: lips.NewMeter()} }

// Calibrate gives the camera's pose. Without one, the track cannot be put in the picture.
func (f *Framer) Calibrate(model camera.Model) { f.model = &model }

// See takes in the people in a new picture, the likeliest first.
func (f *Framer) See(figures []figure.Figure) { f.candidates.replace(figures) }

// People appends to dst the floor point of each person who is clearly seen. It needs Calibrate.
func (f *Framer) People(dst []r2.Vec) []r2.Vec {
	for i := range f.candidates.all {
		if c := &f.candidates.all[i]; f.model != nil && c.prior > 0.5 {
			dst = append(dst, floor.Below(locate(*f.model, c.Head, nil, f.centroid).mouth))
		}
	}
	return dst
}

// Rest takes in a frame in which nobody speaks.
func (f *Framer) Rest() {
	f.candidates.pass(pauseHandover, byPrior)
	f.watch(0.5)
}

func (f *Framer) watch(weight float64) {
	if !f.weighed {
		return
	}
	f.weighed = false
	f.candidates.observe(func(c *candidate) float64 {
		c.recent = recentKeep*c.recent + c.motion
		return weight * (c.motion + 0.4*math.Log(c.prior))
	})
}

// Frame returns the shot of a frame in which someone speaks.
func (f *Framer) Frame(talker Talker) Shot {
	if f.model == nil {
		talker.Track = nil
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
	if talker.Quiet > 0.2 {
		f.candidates.pass(0.1, byPrior)
	} else {
		f.candidates.pass(handover, byPrior)
	}
	if talker.Speaker != 0 && talker.Speaker != f.speaker {
		f.speaker = talker.Speaker
		f.candidates.pass(voiceHandover, byRecent)
	}
	f.watch(1)
	f.candidates.observe(func(c *candidate) float64 {
		return 0.3*talker.BlobTrust*level(c.share(talker.Blob), slightShare) + 0.3*level(c.share(talker.Information), slightShare)
	})
	track := talker.Track
	if track != nil {
		f.candidates.observe(func(c *candidate) float64 {
			c.spot = locate(*f.model, c.Head, track, f.centroid)
			return track.Confidence * math.Log(c.spot.fit+0.1)
		})
	}
	best := f.candidates.likeliest()
	if track != nil && track.Located {
		if track.ID != f.track {
			f.track, f.height, f.heights = track.ID, 0, 0
		}
		best = nil
		most := 3.0
		for i := range f.candidates.all {
			c := &f.candidates.all[i]
			if s := c.spot.fit * math.Sqrt(c.prior); s > most {
				best, most = c, s
			}
		}
		if best == nil {
			mouth := track.Position
			mouth.Z = f.guess(track)
			return Shot{Box: project(*f.model, mouth, mouth.Z > standsAbove), Cues: fusion.Array}
		}
		f.heights = min(f.heights+1, 5)
		f.height += (best.spot.mouth.Z - f.height) / f.heights
		return Shot{Box: project(*f.model, best.spot.mouth, f.height > standsAbove), Cues: fusion.Array | fusion.CCA, Ranged: best.spot.sigma < track.Sigma/2, Point: floor.Below(best.spot.mouth), Sigma: best.spot.sigma}
	}
	if best == nil {
		return Shot{}
	}
	if at := best.spot; track != nil && at.fit > 1 {
		return Shot{Box: project(*f.model, at.mouth, at.mouth.Z > standsAbove), Cues: fusion.Array | fusion.CCA, Ranged: true, Point: floor.Below(at.mouth), Sigma: at.sigma}
	}
	return Shot{Box: best.Body, Cues: fusion.CCA}
}

func (f *Framer) guess(track *ekf.Track) float64 {
	if track.Speed > 0.5 {
		return standingMouth
	}
	if f.heights > 0 {
		return f.height
	}
	if track.Position.Z-track.HeightSigma > standsAbove {
		return standingMouth
	}
	return seatedMouth
}
