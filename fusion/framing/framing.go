// Package framing decides where in the picture the talker is. The people seen,
// their motion and heat, the array's track and the speaker's blob go in; one
// box comes out, with the cues that it rests on, and a position where the
// camera supplies the range to a bearing.
//
// A hidden Markov model follows which of the people holds the floor. Each cue
// adds its log likelihood, scaled by how far it can be trusted at that moment.
package framing

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/ekf"
	"talkerd/fusion"
	"talkerd/internal/vision/camera"
	"talkerd/internal/vision/figure"
	"talkerd/internal/vision/lips"
	"talkerd/picture"
)

const (
	// pauseSeconds after the last word, the floor is open.
	pauseSeconds = 0.2
	// restWeight is what motion counts for while nobody speaks: gestures start before the words.
	restWeight = 0.5
	// The log likelihood of a frame, for each unit of a figure's level in a blob that is trusted, and in the map of mutual information.
	blobWeight, informationWeight = 0.9, 0.3
	// strayFit is the fit of a track that an echo has led astray, which bounds the array's say in a frame.
	strayFit = 0.1
)

// Talker is what the other stages know of whoever is speaking.
type Talker struct {
	// Track is the array's, or nil.
	Track *ekf.Track
	// Speaker is the diarizer's number, or 0, and Quiet the seconds since the last word.
	Speaker int
	Quiet   float64
	// Prior holds, by figure ID, the log odds from earlier frames that the figure is this speaker's body. One that is left out has 0.
	Prior map[int]float64
	// Blob is where the speaker moves, or nil, and BlobTrust from 0 to 1 how surely it is this talker's.
	Blob      *picture.Map
	BlobTrust float64
	// Information is the mutual information between the sound and each place, or nil.
	Information *picture.Map
}

// Shot is where the talker is.
type Shot struct {
	// Figure is the ID of the figure that is framed, or 0 if the box rests on the track alone.
	Figure int
	// Box frames their visible body, and Head bounds their head. Box is empty if they are out of view or cannot be told.
	Box, Head picture.Box
	// Cues are those that spoke for Box.
	Cues fusion.Cues
	// Ranged says that the camera has supplied the range that the array lacks. Point is then good to Sigma metres.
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
	speaker    int
	posture    posture
	shown      picture.Box
}

// NewFramer returns the Framer of a room whose array measures azimuths from centroid.
func NewFramer(centroid r2.Vec) *Framer { return &Framer{centroid: centroid, lips: lips.NewMeter()} }

// Calibrate gives the camera's pose. Without one, the track cannot be put in the picture.
func (f *Framer) Calibrate(model camera.Model) { f.model = &model }

// See takes in the people in a new picture, the likeliest first.
func (f *Framer) See(figures []figure.Figure) { f.candidates.replace(figures) }

// Rest takes in a frame in which nobody speaks.
func (f *Framer) Rest() {
	f.candidates.pass(silentHandover, byPrior)
	f.candidates.observe(func(c *candidate) evidence { return evidence{byMotion: restWeight * c.motion} })
}

// Frame returns the shot of a frame in which someone speaks.
func (f *Framer) Frame(talker Talker) Shot {
	if f.model == nil {
		talker.Track = nil
	}
	f.follow(talker)
	var shot Shot
	if track := talker.Track; track != nil && track.Located {
		shot = f.atPosition(track)
	} else if best := f.candidates.likeliest(talker.Prior); best != nil {
		shot = f.onFigure(best, track)
	}
	if shot.Box = visible(shot.Box); shot.Box.Area() == 0 {
		return Shot{}
	}
	f.shown = steady(f.shown, shot.Box)
	shot.Box = f.shown
	return shot
}

// follow takes the model one frame on.
func (f *Framer) follow(talker Talker) {
	if talker.Quiet > pauseSeconds {
		f.candidates.pass(pauseHandover, byPrior)
	} else {
		f.candidates.pass(handover, byPrior)
	}
	if talker.Speaker != 0 && talker.Speaker != f.speaker {
		f.speaker = talker.Speaker
		f.candidates.pass(voiceHandover, byRecentMotion)
	}
	f.candidates.observe(func(c *candidate) evidence {
		e := evidence{
			byMotion:      c.motion,
			byBlob:        blobWeight * talker.BlobTrust * talker.BlobTrust * c.level(talker.Blob),
			byInformation: informationWeight * c.level(talker.Information),
		}
		if track := talker.Track; track != nil {
			c.spot = locate(*f.model, c.Head, track, f.centroid)
			e[byArray] = track.Confidence * math.Log(c.spot.fit+strayFit)
		}
		return e
	})
}
