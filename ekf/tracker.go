// Package ekf turns delays into tracks on the ground plane, with covariance: the
// triangulation of D'Arca, Robertson and Hopgood (2014, section 2.1), after
// Gehrig et al. (2005). Correlations from package tdoa go in, a frame at a time.
//
// Each talker has an extended Kalman filter that gates several peaks a pair. A
// coarse-to-fine search of the steered response starts and recovers tracks, and
// the survey of the microphones is refined from the speech itself.
package ekf

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/tdoa"
)

const (
	// maxTalkers is how many places are remembered; the one unheard longest makes room.
	maxTalkers = 32
	// maxHints is how many of them, the latest heard, guide the search.
	maxHints = 8
	// sources is how many talkers are looked for in one frame.
	sources = 2
	// searchMemory is the share of the search's evidence that outlasts a frame.
	searchMemory = 0.6
	// samePlace is the distance, in metres, within which a source is a known
	// talker: more than someone leans, less than lies between two chairs.
	samePlace = 0.35
	// notchWidth is the half width of a peak, in samples.
	notchWidth = 1.0
	// Scores that chance rarely reaches: at a talker being followed, at a
	// remembered place, and anywhere. The wider the search, the higher.
	heardScore                           = 3.0
	followScore, returnScore, birthScore = 4.0, 6.5, 8.0
	// smallArrayScale lowers them for an array that has only directions to search.
	smallArrayScale = 0.6
	// jumpMargin is the score by which the search must beat a talker being followed.
	jumpMargin = 1.5
	// secondShare is the least score of a second source, relative to the first. Below it lie the first's echoes.
	secondShare = 0.35
)

// Tracker follows the talkers in one room.
type Tracker struct {
	space    *space
	survey   *survey
	surveyor *surveyor
	fitter   *fitter
	searcher *searcher
	// scale multiplies the scores that chance reaches.
	scale float64

	now     float64
	lastID  int
	talkers []*talker
	// recent is the fading sum of the frames. unexplained and unexplainedRecent
	// are the frame and that sum, less the sources found so far in this frame.
	recent, unexplained, unexplainedRecent *tdoa.Correlation
	found                                  fit
	hints                                  []cell
	tracks                                 []Track
}

// New returns a Tracker for an array of two or more microphones. area is where
// the talkers are; it may be nil.
func New(g *array.Geometry, area floor.Polygon) *Tracker {
	pairs := tdoa.Pairs(g)
	t := &Tracker{
		space: newSpace(g, area), survey: newSurvey(g), scale: 1,
		fitter: newFitter(pairs, len(g.Microphones), min(pathError, g.Span()/50)),
		recent: tdoa.NewCorrelation(pairs), unexplained: tdoa.NewCorrelation(pairs), unexplainedRecent: tdoa.NewCorrelation(pairs),
	}
	t.searcher = newSearcher(pairs, t.survey, t.space)
	if t.space.ranging {
		t.surveyor = newSurveyor(g, pairs)
	} else {
		t.scale = smallArrayScale
	}
	return t
}

// Update takes in the frame that ends at media time now, in seconds. c is nil
// if nobody spoke in it. It returns the talkers heard in the last second, the
// most active first; the next call overwrites them.
func (t *Tracker) Update(now float64, c *tdoa.Frame) []Track {
	dt := now - t.now
	t.now = now
	for _, talker := range t.talkers {
		talker.age(now, dt)
	}
	t.talkers = slices.DeleteFunc(t.talkers, func(k *talker) bool { return k.frames < 3 && !k.followed(now) })
	if c == nil {
		t.recent.Fade(searchMemory)
	} else {
		t.explain(c)
	}

	t.tracks = t.tracks[:0]
	for _, talker := range t.talkers {
		if talker.followed(now) {
			t.tracks = append(t.tracks, talker.track(now, t.space))
		}
	}
	slices.SortStableFunc(t.tracks, func(a, b Track) int { return cmp.Compare(b.Activity, a.Activity) })
	return t.tracks
}

// explain finds the sources of a frame, the strongest first, each in what the last left over.
func (t *Tracker) explain(frame *tdoa.Frame) {
	t.recent.Blend(frame.Correlation, searchMemory)
	t.unexplained.Copy(frame.Correlation)
	t.unexplainedRecent.Copy(t.recent)
	least := t.scale * followScore
	for source := range sources {
		talker, best := t.strongest(least)
		if talker == nil {
			return
		}
		talker.claimed = t.now
		if excess := best.response(t.unexplained, t.unexplained.At) - t.scale*heardScore; excess > 0 || talker.frames == 0 {
			ignorance := t.space.ignorance(best.position())
			vagueness := t.fitter.replay(&ignorance, t.survey, best.matches)
			talker.hear(t.now, best, max(excess, 0)+1, &vagueness)
			talker.voice += best.response(frame.Correlation, frame.Voice.At)
			t.space.anchor(&talker.filter)
			if source == 0 && t.surveyor != nil {
				if spot, ok := t.surveyor.watch(t.now, talker, frame.Correlation, t.fitter); ok {
					t.survey.learn(spot)
				}
			}
		}
		for p, pair := range frame.Pairs {
			delay := best.delay(pair)
			t.unexplained.Notch(p, delay-notchWidth, delay+notchWidth)
			t.unexplainedRecent.Notch(p, delay-notchWidth, delay+notchWidth)
		}
		least = max(least, secondShare*best.score)
	}
}

// strongest returns the talker who best explains what is left of the frame,
// and their fit, if it scores over least. It may be a new one.
func (t *Tracker) strongest(least float64) (*talker, *fit) {
	var best *talker
	for _, k := range t.talkers {
		if k.followed(t.now) && k.claimed < t.now {
			t.fitter.fit(&k.candidate, &k.filter, t.survey, t.unexplainedRecent)
			if k.candidate.score > least {
				best, least = k, k.candidate.score
			}
		}
	}
	if best != nil {
		least += t.scale * jumpMargin
	}
	if k := t.discover(least); k != nil {
		return k, &t.found
	}
	if best == nil {
		return nil, nil
	}
	return best, &best.candidate
}

// discover searches the room. If it finds a source that scores over least in
// this frame, it leaves the fit in t.found and returns the talker who is there.
func (t *Tracker) discover(least float64) *talker {
	prior := t.space.start(t.searcher.search(t.unexplainedRecent, t.places()))
	t.fitter.fit(&t.found, &prior, t.survey, t.unexplainedRecent)
	prior = t.space.start(cell{centre: t.found.position()})
	t.space.anchor(&prior)
	t.fitter.fit(&t.found, &prior, t.survey, t.unexplainedRecent)
	if t.found.score <= least {
		return nil
	}
	score := t.found.score / t.scale
	known := t.nearest(t.found.position())
	switch {
	case known == nil && score > birthScore:
		return t.admit()
	case known == nil, known.claimed == t.now, score <= returnScore:
		return nil
	case known.followed(t.now):
		t.rejoin(known)
	}
	return known
}

// rejoin gives t.found the velocity that would have brought a talker there, who
// has left their gate by starting, stopping or turning.
func (t *Tracker) rejoin(k *talker) {
	lapse := t.now - k.heard + 0.2
	step := r3.Scale(1/lapse, r3.Sub(t.found.position(), k.position()))
	if t.space.ranging {
		t.found.mean[stateVX], t.found.mean[stateVY] = k.mean[stateVX]+step.X, k.mean[stateVY]+step.Y
	}
}

// places returns cells round the talkers heard latest.
func (t *Tracker) places() []cell {
	slices.SortStableFunc(t.talkers, func(a, b *talker) int { return cmp.Compare(b.heard, a.heard) })
	t.hints = t.hints[:0]
	for _, k := range t.talkers[:min(len(t.talkers), maxHints)] {
		t.hints = append(t.hints, cell{centre: k.position(), size: r3.Vec{X: samePlace / 3, Y: samePlace / 3, Z: samePlace / 3}})
	}
	return t.hints
}

// nearest returns the talker who could be at position, or nil. One who is being
// followed comes before a remembered place, so that a walker keeps their track.
func (t *Tracker) nearest(position r3.Vec) *talker {
	var best *talker
	least := math.Inf(1)
	for _, k := range t.talkers {
		reach, penalty := samePlace, 1.0
		if k.followed(t.now) {
			reach, penalty = samePlace+k.speed()*(t.now-k.heard), 0
		}
		if distance := t.space.apart(position, k.position()) / reach; distance < 1 && distance+penalty < least {
			best, least = k, distance+penalty
		}
	}
	return best
}

// admit returns a new talker. t.talkers is in the order of places.
func (t *Tracker) admit() *talker {
	t.lastID++
	k := &talker{id: t.lastID}
	t.talkers = append(t.talkers[:min(len(t.talkers), maxTalkers-1)], k)
	return k
}
