package ekf

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
)

const (
	// coasting is how long, in seconds, a talker is followed unheard. After that they are only remembered.
	coasting = 1.0
	// activityMemory is the share of a talker's activity that outlasts a frame.
	activityMemory = 0.7
	// voiceMemory is the same for their voice, which is heard less often.
	voiceMemory = 0.85
	// voiceShare is the least voice, relative to activity, of a source that speaks.
	voiceShare = 0.3
	// smoothing is the weight of the newest frame in the averages of error and clarity.
	smoothing = 0.3
	// vagueSigma is the sigma, in metres, beyond which a position is not worth stating.
	vagueSigma = 1.5
	// headRadius is the least sigma, in metres: a mouth is that far from the middle of its head.
	headRadius = 0.03
)

// talker is one source of speech.
type talker struct {
	id int
	filter
	// heard is the media time of the last frame with sound from here, and frames how many there have been.
	heard  float64
	frames int
	// claimed is the media time at which it was last fitted to a source.
	claimed float64
	// activity is the fading sum of the frames' scores above chance, and clarity their average.
	activity, clarity float64
	// voice is the fading sum of the scores in voiced sound.
	voice float64
	// vagueness is the covariance of the position that one frame leaves, on
	// average. Echoes and the survey err alike in every frame, so filtering
	// does not reduce it.
	vagueness filter
	// candidate is this frame's fit.
	candidate fit
}

// age moves a talker dt seconds on, to media time now.
func (t *talker) age(now, dt float64) {
	t.activity *= activityMemory
	t.voice *= voiceMemory
	if t.followed(now) {
		t.predict(dt)
	} else {
		t.mean[stateVX], t.mean[stateVY] = 0, 0
	}
}

func (t *talker) followed(now float64) bool { return now-t.heard < coasting }

// hear takes in a frame's fit, whose score exceeds chance by excess and which alone leaves vagueness.
func (t *talker) hear(now float64, f *fit, excess float64, vagueness *filter) {
	weight := smoothing * min(2*excess/(excess+t.clarity), 2)
	if !t.followed(now) || t.frames == 0 {
		weight = 1
	}
	for i := range states {
		for j := range states {
			t.vagueness.cov[i][j] += weight * (vagueness.cov[i][j] - t.vagueness.cov[i][j])
		}
	}
	t.clarity += weight * (excess - t.clarity)
	t.filter, t.heard = f.filter, now
	t.frames++
	t.activity += excess
}

// track states what is known of the talker at media time now.
func (t *talker) track(now float64, s *space) Track {
	position := t.position()
	offset := r3.Sub(position, s.geometry.Centroid)
	distance := max(r2.Norm(floor.Below(offset)), headRadius)
	across := r3.Vec{X: -offset.Y / distance, Y: offset.X / distance}
	variance := func(direction r3.Vec) float64 {
		if s.ranging {
			return t.vagueness.variance(direction) + t.variance(direction)
		}
		return t.vagueness.variance(direction)
	}
	sigma := math.Sqrt(headRadius*headRadius + 0.65*(variance(r3.Vec{X: 1})+variance(r3.Vec{Y: 1})))
	const halfSure = 4 // the clarity at which a track is as often wrong as right
	return Track{
		ID:           t.id,
		Position:     position,
		Located:      s.observes == array.Position && sigma < vagueSigma,
		Sigma:        sigma,
		HeightSigma:  math.Sqrt(variance(r3.Vec{Z: 1})),
		Speed:        t.speed(),
		Azimuth:      s.azimuth(position),
		AzimuthSigma: math.Atan2(math.Sqrt(headRadius*headRadius+variance(across)), distance) * 180 / math.Pi,
		Elevation:    math.Atan2(offset.Z, distance) * 180 / math.Pi,
		Heard:        t.heard == now,
		Activity:     min(t.activity, max(t.voice, 0)/voiceShare),
		Confidence:   1 - math.Exp2(-t.clarity/halfSure),
	}
}
