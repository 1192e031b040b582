package ekf

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/tdoa"
)

const (
	// maxTalkers is how many places are remembered; the one unheard longest makes room.
	maxTalkers = 32
	// samePlace is the distance, in metres, within which a source is a known
	// talker: more than someone leans, less than lies between two chairs.
	samePlace = 0.35
	// To be remembered, a talker must have been heard so often, and have so much independence.
	leastFrames, leastIndependence = 3, 0.3
)

// roster keeps the talkers who are followed or remembered, the latest heard first.
type roster struct {
	space   *space
	pairs   []tdoa.Pair
	talkers []*talker
	lastID  int
	sites   int
	// newcomer gathers the evidence that no talker claims.
	newcomer *talker
	// spare holds forgotten talkers, whose room is too large to make anew.
	spare []*talker
}

func newRoster(s *space, pairs []tdoa.Pair, sites int) *roster {
	r := &roster{space: s, pairs: pairs, sites: sites}
	r.newcomer = r.blank()
	return r
}

// blank returns a talker who has not been heard.
func (r *roster) blank() *talker {
	k := &talker{}
	if last := len(r.spare) - 1; last >= 0 {
		k, r.spare = r.spare[last], r.spare[:last]
	} else {
		k.signature, k.trail = tdoa.NewSignature(r.pairs), make(trail, r.sites)
	}
	*k = talker{signature: k.signature, trail: k.trail, fit: k.fit, heard: never, moved: never, likeness: 1}
	return k
}

// age moves the talkers dt seconds on, to media time now, and forgets those who were a passing echo.
func (r *roster) age(now, dt float64) {
	for _, k := range r.talkers {
		k.age(now, dt)
	}
	slices.SortStableFunc(r.talkers, func(a, b *talker) int { return cmp.Compare(b.heard, a.heard) })
	for i, k := range slices.Backward(r.talkers) {
		if i >= maxTalkers || !k.followed(now) && (k.frames < leastFrames || k.independence() < leastIndependence) {
			r.forget(k)
		}
	}
}

func (r *roster) forget(k *talker) {
	r.talkers = slices.DeleteFunc(r.talkers, func(other *talker) bool { return other == k })
	r.spare = append(r.spare, k)
}

// admit makes the newcomer a talker, and returns them.
func (r *roster) admit() *talker {
	k := r.newcomer
	r.lastID++
	k.id, r.talkers, r.newcomer = r.lastID, append(r.talkers, k), r.blank()
	return k
}

// resettle gives k the id of a position: that of the talker known there, whom k
// replaces unless they are among those present, or else a new one.
func (r *roster) resettle(k *talker, position r3.Vec, present []*talker) {
	known := r.nearest(position, k)
	if known == nil || slices.Contains(present, known) {
		r.lastID++
		k.id = r.lastID
		return
	}
	k.id = known.id
	k.absorb(&known.standing)
	r.forget(known)
}

// nearest returns the talker who could be at position, or nil. It passes over except.
func (r *roster) nearest(position r3.Vec, except *talker) *talker {
	var best *talker
	least := 1.0
	for _, k := range r.talkers {
		if distance := r.space.apart(position, k.position()) / (samePlace + k.speed()*coasting/2); k != except && distance < least {
			best, least = k, distance
		}
	}
	return best
}
