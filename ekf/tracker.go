// Package ekf turns delays into tracks on the ground plane, with covariance: the
// triangulation of D'Arca, Robertson and Hopgood (2014, section 2.1), after
// Gehrig et al. (2005). Correlations from package tdoa go in, a frame at a time.
//
// Each frame takes three steps. Association finds its sources, the strongest first,
// each in what the last left over. The track score gives each a probability of
// existence and of speech. An extended Kalman filter that gates several peaks a pair
// then says exactly where each is, and track-before-detect over SRP-PHAT maps
// restarts a filter that has followed an echo. Speech also calibrates the array.
package ekf

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/tdoa"
)

// Tracker follows the talkers in one room.
type Tracker struct {
	space       *space
	calibration *calibration
	calibrator  *calibrator
	fitter      *fitter
	search      *search
	list        *trackList

	now    float64
	frames int
	// heard are the sources found in this frame, the strongest first.
	heard []*source

	// The rest is workspace. residue is the frame less some of its sources, steady a signature
	// on the scale of one frame, and rival a fit that owes nothing to a filter.
	residue, steady *tdoa.Correlation
	mask            tdoa.Mask
	rival           fit
	tracks          []Track
}

// New returns a Tracker for an array of two or more microphones. area is where
// the talkers are; it may be nil.
func New(g *array.Geometry, area floor.Polygon) *Tracker {
	pairs, s := tdoa.Pairs(g), newSpace(g, area)
	t := &Tracker{
		space: s, calibration: newCalibration(g), calibrator: newCalibrator(g), fitter: newFitter(g, pairs), search: newSearch(pairs, s),
		residue: tdoa.NewCorrelation(pairs), steady: tdoa.NewCorrelation(steadyPairs(pairs)),
	}
	t.list = newTrackList(s, pairs, t.search.sites)
	return t
}

// Input is what is known of one frame.
type Input struct {
	// T is the media time at which it ends, in seconds.
	T float64
	// Frame is its correlation, or nil to let the tracks coast.
	Frame *tdoa.Frame
	// Speech is the verdict of voice activity detection (VAD). Without it, whatever is found in the frame is noise.
	Speech bool
	// Click says that a sound started in it more suddenly than a voice does.
	Click bool
	// People are the places on the ground plane where someone is seen. A track starts there on less sound.
	People []r2.Vec
}

// Update takes in a frame. It returns the sources heard in the last second, the
// most active first; the next call overwrites them.
func (t *Tracker) Update(in Input) []Track {
	t.list.age(in.T, in.T-t.now)
	t.now, t.heard = in.T, t.heard[:0]
	if in.Frame != nil {
		t.associate(in)
	}
	t.rate(in)
	if len(t.heard) > 0 {
		t.locateHeard(in.Frame.Correlation)
		t.calibrate(t.heard[0])
		t.list.merge(t.heard[0], t.now)
	}

	t.tracks = t.tracks[:0]
	for _, k := range t.list.sources {
		if k.followed(t.now) {
			t.tracks = append(t.tracks, k.track(t.now, t.space))
		}
	}
	slices.SortStableFunc(t.tracks, func(a, b Track) int { return cmp.Compare(b.Activity, a.Activity) })
	return t.tracks
}
