package people

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"talkerd/segment/place"
)

const (
	// A newcomer is at first as likely to speak as any one known person. That halves once settledFrames of speech have brought none.
	settledFrames = 300
	// leastPresence is how likely someone who has long been gone is to speak, against someone who is there.
	leastPresence = 0.1
)

// priors sets dst to the log weight, before any voice is heard, of each person's being the talker at a place, and last of a newcomer's.
//
// Each person has kept their place or left it, by the transition model of package place. Whoever
// has left, or comes in, avoids the places that are taken and is drawn to the seats that have been given up.
func (t *Table) priors(dst []float64, at *place.Fix) []float64 {
	dst = dst[:0]
	newcomers := 1 / (1 + float64(t.heard-t.arrival)/settledFrames)
	moves := t.run.moves[:0]
	var taken, vacant float64
	for _, p := range t.people {
		presence := p.presence(t.clock)
		newcomers += 1 - presence
		var move place.Move
		if at.Known && p.place.Known {
			move = place.Between(&p.place, at)
			leaves := move.Leaves(p.restlessness())
			taken, vacant = taken+(1-leaves)*move.Staying, vacant+leaves*move.Staying/float64(len(t.people))
		}
		moves, dst = append(moves, move), append(dst, max(presence, leastPresence))
	}
	t.run.moves = moves
	elsewhere := 1/(1+taken) + vacant
	for k, p := range t.people {
		if at.Known && p.place.Known {
			dst[k] *= moves[k].Density(moves[k].Leaves(p.restlessness()), place.Returning(p.home(), at, elsewhere))
		} else {
			dst[k] *= elsewhere
		}
		if p.heir != nil {
			dst[k] = 0
		} else if p.id == 0 && p.model != nil { // a cluster that nobody has yet been heard as
			dst[k] *= min(newcomers, 1)
		}
	}
	dst = append(dst, newcomers*elsewhere)
	for k := range dst {
		dst[k] = math.Log(dst[k])
	}
	return dst
}

// placeOthers gives each of the other talkers to the person whose place fits best, and nobody to two.
func (t *Table) placeOthers(others []Other) {
	for _, other := range others {
		at := other.Place
		at.Clock, at.Frames = t.clock, math.MaxInt32
		weights := t.priors(t.run.weights, &at)
		for k, p := range t.people {
			if p.id == 0 || p == t.run.person || p.heardTick == t.tick+1 {
				weights[k] = math.Inf(-1)
			}
		}
		var identity Identity
		t.run.weights = weights
		if k := slices.Index(weights, slices.Max(weights)); k < len(t.people) {
			p := t.people[k]
			p.heard, p.heardTick = t.clock, t.tick+1
			identity = Identity{p.id, t.name(p.voice, sure/math.Exp(weights[k]-floats.LogSumExp(weights)))}
		}
		t.out.Others = append(t.out.Others, identity)
	}
}
