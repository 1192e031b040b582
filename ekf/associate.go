package ekf

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/human"
	"talkerd/tdoa"
)

// Scores are z-scores of a steered response. Echoes give them far longer tails than noise would.
const (
	// heardScore is the least at a known source, fitScore the least at a place near one or
	// where someone is seen, and birthScore the least anywhere: the wider the search, the higher.
	heardScore, fitScore, birthScore = 4.5, 9.0, 11.0
	// searchCost is what the best of a few cells gains over one by chance.
	searchCost = 1.5
	// maxHeard is how many sources a ranging array looks for in one frame.
	maxHeard = 3
	// echoShare is the strength, relative to a source's, of what its echoes may leave in the residue.
	echoShare = 0.25
	// leaning is how far from their track a still talker may be found, in metres.
	leaning = 0.1
	// tentativeMemory is the time constant, in seconds, of the evidence that no source has claimed.
	tentativeMemory = 0.2
)

// associate finds the sources of a frame. A ranging array takes each out of the
// correlations and looks again. A compact array's peaks are too broad for that,
// so it finds only the strongest here, and the rest in unmask.
func (t *Tracker) associate(in Input) {
	t.frames++
	t.residue.Copy(in.Frame.Correlation)
	for range maxHeard {
		k := t.next(in.People)
		if k == nil {
			break
		}
		if !k.followed(t.now) {
			k.filter = t.space.start(tdoa.Cell{Centre: k.position()})
		}
		t.fitter.fit(&k.fit, &k.filter, t.calibration, t.residue)
		k.heard, k.strength, t.heard = t.now, min(k.strength, max(k.match, k.fit.score)), append(t.heard, k)
		if !t.space.ranging {
			break
		}
		k.remove(t.residue)
	}
	slices.SortStableFunc(t.heard, func(a, b *source) int { return cmp.Compare(b.strength, a.strength) })
}

// threshold returns the strength that chance, or the echoes of a source heard other than except, may reach.
func (t *Tracker) threshold(except *source) float64 {
	least := t.space.chance * heardScore
	for _, k := range t.heard {
		if k != except && t.space.ranging {
			least = max(least, echoShare*max(k.strength, k.match))
		}
	}
	return least
}

// next returns the strongest source of the residue, or nil. The SRP-PHAT map is most of a
// frame's cost. So a ranging array knows a still talker by their signature alone, and looks
// for further sources on the map only in every other frame.
func (t *Tracker) next(people []r2.Vec) *source {
	least := t.threshold(nil)
	k := t.strongest(least, func(k *source) float64 {
		k.match = t.space.matchWorth * k.signature.Match(t.residue)
		if !t.space.ranging {
			return 0
		}
		// A match that the direct path does not bear out is someone else's echo.
		return min(k.match, 2*t.residue.Response(k.lengths))
	})
	if k != nil && k.still() && k.strength > fitScore || len(t.heard) > 0 && t.frames%2 == 0 {
		return k
	}

	t.search.steer(t.residue)
	claim := t.space.claimShare * float64(vec.Max(t.search.response))
	k = t.strongest(least, func(k *source) float64 {
		steered := float64(t.search.near(t.search.response, k.position(), leaning+k.reach(t.now)/2))
		if max(steered, k.strength) < claim {
			return min(k.strength, least)
		}
		return max(steered-t.space.chance*searchCost, k.strength)
	})
	if k == nil {
		return t.discover(least, people)
	}
	t.search.extend(k.merit, meritMemory)
	k.candidate = t.search.best(k.merit)
	return k
}

// strongest sets the strength of each source that has not been heard in this frame, and returns the strongest over least.
func (t *Tracker) strongest(least float64, strength func(*source) float64) (best *source) {
	for _, k := range t.list.sources {
		if k.heard == t.now {
			continue
		}
		if k.strength = strength(k); k.strength > least {
			best, least = k, k.strength
		}
	}
	return best
}

// discover adds the residue to the evidence that no source has claimed. If that now
// shows a source stronger than least, it returns it: a new one, or a known one that has moved.
func (t *Tracker) discover(least float64, people []r2.Vec) *source {
	tentative := t.list.tentative
	keep := math.Exp((tentative.moved - t.now) / tentativeMemory)
	tentative.moved = t.now
	t.search.extend(tentative.merit, keep)
	tentative.signature.Blend(t.residue, float32(keep))

	cell := t.search.best(tentative.merit)
	strength := float64(t.search.near(t.search.response, cell.Centre, 0)) - t.space.chance*searchCost
	if strength < least {
		return nil
	}
	t.fitRival(cell, tentative.signature.Correlation)
	k, needed := t.list.nearest(t.rival.position(), nil, t.now), fitScore
	if k == nil && !slices.ContainsFunc(people, func(person r2.Vec) bool {
		return t.space.apart(t.rival.position(), r3.Vec{X: person.X, Y: person.Y}) < human.SamePlace
	}) {
		needed = birthScore
	}
	if t.rival.score <= t.space.chance*needed || k != nil && k.heard == t.now {
		return nil
	}
	if k == nil {
		k = t.list.confirm()
		k.signature.Learn(t.residue, 1)
		k.heard, k.clarity = t.now, t.rival.score
		t.move(k, &t.rival)
	} else {
		vec.Add(k.merit, k.merit, tentative.merit)
		tentative.moved, k.candidate = never, t.search.best(k.merit)
	}
	k.strength = strength
	return k
}

// unmask sets the strengths of a compact array's sources. All but the most
// active count only in the time-frequency bins which that one leaves.
func (t *Tracker) unmask(frame *tdoa.Frame) {
	if len(t.list.sources) < 2 {
		return
	}
	first := slices.MaxFunc(t.list.sources, func(a, b *source) int { return cmp.Compare(a.rank(), b.rank()) })
	t.mask.Exclude(frame, &first.beam)
	for _, k := range t.list.sources {
		if k == first {
			k.strength = frame.Response(k.lengths)
		} else {
			k.strength = t.mask.Response(&k.beam)
		}
		if k.strength > t.threshold(k) {
			k.heard = t.now
		}
	}
}
