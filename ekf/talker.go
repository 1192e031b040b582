package ekf

import (
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/tdoa"
)

const (
	// framePeriod is the usual time from one frame to the next, in seconds.
	framePeriod = 0.1
	// never is the media time of what has not happened.
	never = -1e6
	// coasting is how long, in seconds, a talker is followed unheard. After that they are only remembered.
	coasting = 1.0
	// smoothing is the weight of the newest fit in a talker's averages.
	smoothing = 0.3
	// clarityMemory is the share of their clarity that outlasts a frame whose fit does not count.
	clarityMemory = 0.975
	// rejoining is added to the time, in seconds, over which a jump is taken as a change of velocity.
	rejoining = 0.4
	// A signature keeps between these shares of its evidence a frame, the more the better it matches.
	shortSignature, longSignature = 0.28, 0.92
	// stillDepth is the depth of the signature of a talker who is surely still.
	stillDepth = 10.0
	// Every surveyFrames frames, a signature of surveyDepth is offered to the survey.
	surveyFrames, surveyDepth = 8, 4.0
)

// talker is one source of sound.
type talker struct {
	id int
	filter
	standing
	trail     trail
	signature *tdoa.Signature

	// heard and moved are the media times of the last frame with sound from here, and of the last fit that counted.
	heard, moved float64
	// clarity is the average score of the fits that counted.
	clarity float64
	// vagueness is the covariance of the position that one frame leaves, on
	// average. Echoes and the survey err alike in every frame, so filtering
	// does not reduce it.
	vagueness filter
	// likeness is the average score of the signature at a frame's delays, relative to the frame's: 1 or more while they are still.
	// depth is the number of frames that the signature rests on.
	likeness, depth float64

	// match is this frame's of the signature, strength its whole evidence for the talker, and fit its measurement.
	match, strength float64
	fit             fit
}

// age moves a talker dt seconds on, to media time now.
func (t *talker) age(now, dt float64) {
	t.activity *= activityMemory
	if !t.followed(now) || t.seated() {
		t.mean[stateVX], t.mean[stateVY] = 0, 0
	}
	if t.followed(now) {
		t.predict(dt)
	}
}

func (t *talker) followed(now float64) bool { return now-t.heard < coasting }

// stray returns how far, in metres, a change of course may have taken the talker from their track.
func (t *talker) stray(now float64) float64 { return min(t.speed(), 1) * min(now-t.moved, coasting) }

// stillness goes from 0, for a talker who is new or walks, to 1.
func (t *talker) stillness() float64 { return min(t.depth/stillDepth, 1) }

// seated reports whether the talker has kept so still that any velocity is an error.
func (t *talker) seated() bool { return t.stillness() > 0.8 && t.likeness > longSignature }

// move takes in a fit, which alone leaves vagueness.
func (t *talker) move(now float64, f *fit, vagueness *filter) {
	weight := smoothing
	if now-t.moved > coasting || t.depth == 0 {
		weight = 1
	}
	for i := range states {
		for j := range states {
			t.vagueness.cov[i][j] += weight * (vagueness.cov[i][j] - t.vagueness.cov[i][j])
		}
	}
	t.clarity += weight * (f.score - t.clarity)
	t.filter, t.moved = f.filter, now
}

// rejoin gives a filter the velocity that would have brought the talker there, who
// has left their gate by starting, stopping or turning.
func (t *talker) rejoin(f *filter, now float64) {
	step := r3.Scale(1/(now-t.moved+rejoining), r3.Sub(f.position(), t.position()))
	f.mean[stateVX], f.mean[stateVY] = t.mean[stateVX]+step.X, t.mean[stateVY]+step.Y
}

// study adds a frame that the talker dominates to their signature. The less that
// matched the frame, the more they have moved, and the more of it is forgotten.
func (t *talker) study(now float64, frame *tdoa.Correlation) {
	if t.moved == now && t.depth > 0 {
		t.likeness += smoothing * (t.fit.response(t.signature.Correlation)/max(t.fit.score, 1) - t.likeness)
	}
	if t.moved != now {
		t.clarity *= clarityMemory
	}
	keep := min(max(longSignature*t.likeness, shortSignature), longSignature)
	if t.depth > 0 {
		t.signature.Blend(frame, float32(keep))
		t.signature.Mark()
	}
	t.depth = keep*t.depth + 1
}

// surveyable reports whether it is time to survey by the talker's signature.
func (t *talker) surveyable() bool {
	return t.frames%surveyFrames == 0 && t.depth > surveyDepth && t.speechlike() == 1
}
