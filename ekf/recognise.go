package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/vec"
)

// Scores are z-scores of a steered response. Echoes give them far longer tails than noise would.
const (
	// heardScore is the least at a known talker, returnScore the least at a place
	// near one or where someone is seen, and birthScore the least anywhere: the wider the search, the higher.
	heardScore, returnScore, birthScore = 4.5, 9.0, 11.0
	// holdScore is the match that shows a talker without a look at the grid.
	holdScore = 8.0
	// searchCost is what the best of a few cells gains over one by chance.
	searchCost = 1.5
	// matchWorth makes a signature's match comparable: its many peaks are far from independent.
	// A compact array's has few.
	matchWorth, compactMatchWorth = 0.4, 0.8
	// matchLead is how far a match may exceed the response at the talker and still outrank the best response.
	// Beyond that, their signature has taken in someone else.
	matchLead = 1.3
	// faintShare is the least strength at which a talker counts as heard, relative to their usual score.
	faintShare = 0.22
	// A talker claims a frame if they reach this share of its best response.
	// Unless the array is sharp a neighbour comes closer to it, and matches their signature too.
	claimShare, bluntClaimShare = 0.8, 0.92
	// leaning is how far from their track a still talker may be found, in metres.
	leaning = 0.1
	// newcomerMemory is the share of unclaimed evidence that outlasts a frame.
	newcomerMemory = 0.6
	// promise is the share of the score that a newcomer needs which their trail must show, to be worth a fit.
	promise = 0.6
	// newSecondShare is secondShare for a source that is not known yet.
	newSecondShare = 0.45
)

// next returns the strongest source of the residue that scores over least, with its position updated, or nil.
// Steering the grid is most of a frame's cost. So while one still talker holds the floor, frames take
// turns: in one the grid is steered to check where they are, and in the next to look for anyone else.
func (t *Tracker) next(least float64, people []r2.Vec) *talker {
	likeliest, match := t.matchSignatures()
	switch first := len(t.heard) == 0; {
	case first && t.turn && t.space.sharp && match > holdScore && likeliest.followed(t.now) && likeliest.stillness() == 1 && t.hold(likeliest):
		return likeliest
	case !first && !t.turn && match < least:
		return nil
	}
	t.scout.steer(t.residue)
	k := t.recognise(least)
	if k == nil {
		k = t.discover(people)
	}
	if k != nil {
		t.follow(k)
	}
	return k
}

// matchSignatures matches the talkers not yet heard with the residue, and returns the best and their match, if it is positive.
func (t *Tracker) matchSignatures() (best *talker, match float64) {
	worth := matchWorth
	if !t.space.ranging {
		worth = compactMatchWorth
	}
	for _, k := range t.roster.talkers {
		if slices.Contains(t.heard, k) {
			continue
		}
		if k.match = worth * k.signature.Match(t.residue); k.match > match {
			best, match = k, k.match
		}
	}
	return best, match
}

// recognise returns the known talker who is the strongest source of the residue, if one is and scores over least.
func (t *Tracker) recognise(least float64) *talker {
	var best *talker
	top := float64(vec.Max(t.scout.response))
	for _, k := range t.roster.talkers {
		if slices.Contains(t.heard, k) {
			continue
		}
		steered := float64(t.scout.near(t.scout.response, k.position(), leaning+k.stray(t.now)))
		k.strength = steered - t.space.chance*searchCost
		if !k.followed(t.now) {
			k.strength -= t.space.chance * searchCost
		}
		claims := steered >= bluntClaimShare*top
		if t.space.sharp {
			claims = max(steered, k.match) >= claimShare*top
			k.strength = max(k.strength, min(k.match, max(top-2*searchCost, matchLead*steered)))
		}
		if claims && k.strength > max(least, faintShare*k.clarity) {
			best, least = k, k.strength
		}
	}
	return best
}

// discover adds the residue to the evidence that no talker has claimed. If that
// now shows a source, it returns them: a new talker, or a known one who has moved.
func (t *Tracker) discover(people []r2.Vec) *talker {
	newcomer := t.roster.newcomer
	keep := float32(math.Pow(newcomerMemory, (t.now-newcomer.moved)/framePeriod))
	newcomer.moved = t.now
	t.scout.extend(newcomer.trail, keep)
	newcomer.signature.Blend(t.residue, keep)

	least := t.space.chance * returnScore
	if len(t.heard) > 0 {
		least = max(least, newSecondShare*t.heard[0].strength)
	}
	site := t.scout.end(newcomer.trail)
	if math.Sqrt(float64(newcomer.trail[site])) < promise*least {
		return nil
	}
	t.fitAfresh(site, newcomer.signature.Correlation)
	k := t.roster.nearest(t.fresh.position(), nil)
	seen := func(person r2.Vec) bool {
		return t.space.apart(t.fresh.position(), r3.Vec{X: person.X, Y: person.Y}) < samePlace
	}
	if k == nil && !slices.ContainsFunc(people, seen) {
		least = max(least, t.space.chance*birthScore)
	}
	if t.fresh.score <= least || slices.Contains(t.heard, k) {
		return nil
	}
	if k == nil {
		k = t.roster.admit()
		k.signature.Mark()
		t.move(k, &t.fresh)
		k.heard, k.match = t.now, t.fresh.score
	} else {
		vec.Add(k.trail, k.trail, newcomer.trail)
		newcomer.moved = never
	}
	k.strength = max(float64(t.scout.response[site])-t.space.chance*searchCost, t.space.chance*heardScore)
	return k
}
