// Package ekf turns delays into tracks on the ground plane, with covariance: the
// triangulation of D'Arca, Robertson and Hopgood (2014, section 2.1), after
// Gehrig et al. (2005). Correlations from package tdoa go in, a frame at a time.
//
// A frame is explained one source at a time. Each talker has a signature, by which
// they are recognised and taken out of the frame; a trail of coarse steered
// responses, which tells their mouth from its echoes; and an extended Kalman
// filter that gates several peaks a pair, which says exactly where the mouth is.
// The survey of the microphones is refined from the speech itself.
package ekf

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/tdoa"
)

const (
	// sources is how many talkers are looked for in one frame.
	sources = 3
	// secondShare is the least strength of a further source, relative to the first. Below it lie the first's echoes.
	secondShare = 0.35
)

// Tracker follows the talkers in one room.
type Tracker struct {
	space  *space
	survey *survey
	fitter *fitter
	scout  *scout
	roster *roster
	// surveyor is nil unless the array can measure a range.
	surveyor *surveyor

	now float64
	// turn alternates from frame to frame.
	turn bool
	// heard are the talkers found in this frame, the strongest first, and residue is the frame less them.
	heard   []*talker
	residue *tdoa.Correlation
	// fresh is a fit that owes nothing to a filter.
	fresh  fit
	tracks []Track
}

// New returns a Tracker for an array of two or more microphones. area is where
// the talkers are; it may be nil.
func New(g *array.Geometry, area floor.Polygon) *Tracker {
	pairs := tdoa.Pairs(g)
	t := &Tracker{space: newSpace(g, area), survey: newSurvey(g), fitter: newFitter(g, pairs), residue: tdoa.NewCorrelation(pairs)}
	t.scout = newScout(pairs, t.survey, t.space)
	t.roster = newRoster(t.space, pairs, len(t.scout.plan))
	if t.space.ranging {
		t.surveyor = newSurveyor(g)
	}
	return t
}

// Input is what is known of one frame.
type Input struct {
	// T is the media time at which it ends, in seconds.
	T float64
	// Frame is its correlation, or nil to let the tracks coast.
	Frame *tdoa.Frame
	// Speech says that someone spoke in it. If not, whatever is found in it is noise.
	Speech bool
	// Click says that a sound started in it more suddenly than a voice does.
	Click bool
	// People are the places on the floor where someone is seen. A track starts there on less sound.
	People []r2.Vec
}

// Update takes in a frame. It returns the sources heard in the last second, the
// most active first; the next call overwrites them.
func (t *Tracker) Update(in Input) []Track {
	now := in.T
	t.roster.age(now, now-t.now)
	t.now = now
	if in.Frame != nil {
		t.explain(in)
		t.credit(in)
	}

	t.tracks = t.tracks[:0]
	for _, k := range t.roster.talkers {
		if k.followed(now) {
			t.tracks = append(t.tracks, k.track(now, t.space))
		}
	}
	slices.SortStableFunc(t.tracks, func(a, b Track) int { return cmp.Compare(b.Activity, a.Activity) })
	return t.tracks
}

// explain finds the sources of a frame, the strongest first, each in what the last left over.
func (t *Tracker) explain(in Input) {
	t.residue.Copy(in.Frame.Correlation)
	t.heard = t.heard[:0]
	least := t.space.chance * heardScore
	t.turn = !t.turn
	for range sources {
		k := t.next(least, in.People)
		if k == nil {
			return
		}
		t.heard = append(t.heard, k)
		least = max(least, secondShare*k.strength*k.speechlike())
		k.signature.Remove(t.residue)
		k.fit.notch(t.residue)
	}
}

// credit updates the standing of the talkers who were heard in a frame, and studies the strongest.
func (t *Tracker) credit(in Input) {
	if len(t.heard) == 0 {
		return
	}
	for _, k := range t.heard {
		rival := 0.0
		for _, other := range t.heard {
			if other != k {
				rival = max(rival, other.strength*other.speechlike())
			}
		}
		k.heard = t.now
		k.add(k.strength, t.space.chance*(heardScore-1), rival)
		switch {
		case !in.Speech:
			k.addSilence(k.fit.score)
		case in.Click && k == t.heard[0]:
			k.addSpeech(k.fit.score, k.fit.voice(in.Frame)-noiseVoicing*k.fit.score)
		default:
			k.addSpeech(k.fit.score, k.fit.voice(in.Frame))
		}
	}

	lead := t.heard[0]
	lead.study(t.now, in.Frame.Correlation)
	if t.surveyor != nil && lead.surveyable() {
		if spot, ok := t.surveyor.measure(t.now, lead.position(), lead.signature.Correlation, t.fitter); ok {
			t.survey.learn(spot)
		}
	}
}
