package cluster

import (
	"talkerd/segment/place"
)

const (
	// Each time that the floor passes between two groups too quickly for one to have
	// taken the other's place is worth crowdedOdds, up to mostCrowded times.
	crowdedOdds = 4.0
	mostCrowded = 3
	// Beyond placeLimit against one person, the log odds count for beyondLimit:
	// a track that sticks to an echo makes the same mistake again and again.
	placeLimit  = 7.0
	beyondLimit = 0.25
	// lenience is the likeness that the last merging forgives. It falls beyond fewPeople, since a crowd holds like voices.
	lenience  = 0.14
	fewPeople = 6
	// liveLenience is the same in a review. It is less: two people who are joined share an id until the next, and a split can wait.
	liveLenience = lenience / 2
	// establishedFrames of speech make a voice well enough known for that.
	establishedFrames = 60
	// A seat has been given up if takenFrames of the watchedFrames that follow come from it, and then a move is no surprise.
	takenFrames   = 25
	watchedFrames = 900
	takenOdds     = 3.5
)

// placeOdds returns the log odds that two groups are one person, who went from
// each of their atoms to the next, rather than two who each kept to their own.
func (f *features) placeOdds(a, b *group) float64 {
	if a.atoms[0].from > b.atoms[0].from {
		a, b = b, a
	}
	var both place.Path
	var each [2]place.Path
	var last *atom
	rest, side, crowded := [2][]atom{a.atoms, b.atoms}, 0, 0
	for len(rest[0])+len(rest[1]) > 0 {
		if other := rest[1-side]; len(rest[side]) == 0 || len(other) > 0 && other[0].from < rest[side][0].from {
			if side = 1 - side; place.Crowded(last.end, other[0].start) {
				crowded++
			}
		}
		last, rest[side] = &rest[side][0], rest[side][1:]
		both.Visit(&last.start, &last.end)
		each[side].Visit(&last.start, &last.end)
	}
	odds := both.Evidence() - each[0].Evidence() - each[1].Evidence() + crowdedOdds*float64(min(crowded, mostCrowded))
	if odds < 0 && min(a.frames, b.frames) >= takenFrames && f.displaced(a, b.atoms[0].from) {
		odds = min(odds+takenOdds, 0)
	}
	return max(odds, -placeLimit+beyondLimit*(odds+placeLimit))
}

// displaced reports whether g falls silent before a frame, and someone else speaks from its last seat afterwards.
func (f *features) displaced(g *group, before int) bool {
	last, taken := g.atoms[len(g.atoms)-1], 0
	if last.to > before {
		return false
	}
	const step = 5
	for i := last.to; i < min(last.to+watchedFrames, len(f.frames)) && taken < takenFrames; i += step {
		if place.Near(last.end, f.frames[i].Place) {
			taken += step
		}
	}
	return taken >= takenFrames
}

// reunite merges more leniently, since one person sounds different in another place, and two people are
// far apart once their clusters are pure. While more speech may come, a voice that has a place of its own
// earns that lenience as it is heard: a few words could be anyone's.
func (f *features) reunite(groups []*group, complete bool) []*group {
	crowd := min(fewPeople/float64(len(groups)), 1)
	if complete {
		return f.merge(groups, always(-lenience*crowd))
	}
	return f.merge(groups, func(a, b *group) float64 {
		earned := min(float64(min(a.frames, b.frames))/establishedFrames, 1)
		if earned < 1 && f.placeOdds(a, b) > placedCost {
			earned = 1
		}
		return -liveLenience * crowd * earned
	})
}
