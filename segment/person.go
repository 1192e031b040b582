package segment

import (
	"math"
	"slices"

	"talkerd/segment/cluster"
	"talkerd/segment/place"
)

const (
	// settleFrames is how long a new track's place is still weighed afresh. After that, a change of it is a walk.
	settleFrames = 12
	// formerSeatCost is the log odds against a return to an earlier seat, and takenSeatCost
	// against speaking from a seat where someone else has spoken since.
	formerSeatCost = 1.0
	takenSeatCost  = 2.0
	// Someone who fell silent at over walkSpeed, in metres a second, next speaks from elsewhere with the probability walkShare.
	walkSpeed = 0.45
	walkShare = 0.4
	// The same for someone whose seat has been taken.
	displacedShare = 0.5
	// Where one person roams, everyone is taken to be roamingRoom times as restless, at least.
	roamingRoom = 0.3
	// reviewLead is the log odds with which a review's last speaker takes over from whoever had been followed.
	reviewLead = 1.5
)

// person is a speaker as the follower knows them.
type person struct {
	// id is 0 until a frame is given to them, and model nil until a review has heard them.
	id    int
	model *cluster.Speaker
	// seats are the last distinct places from which they spoke, the latest first.
	seats []place.Fix
	// odds are the log odds of the likeliest history in which they speak now,
	// against the leader's; seatOdds is what the present place added to them.
	odds, seatOdds float64
}

// sit makes at the person's latest seat.
func (p *person) sit(at place.Fix) {
	if at.Known {
		p.seats = slices.DeleteFunc(p.seats, func(seat place.Fix) bool { return place.Near(seat, at) })
		p.seats = slices.Insert(p.seats[:min(len(p.seats), cluster.MostSeats-1)], 0, at)
	}
}

// leaves returns the probability that the person next speaks from somewhere new.
func (p *person) leaves() float64 {
	leaves := place.Settled
	if p.model != nil {
		leaves = max(leaves, p.model.Restlessness)
	}
	if len(p.seats) > 0 && p.seats[0].Speed > walkSpeed {
		leaves = max(leaves, walkShare)
	}
	return leaves
}

// lastUsed returns the time at which anyone last spoke from a place.
func lastUsed(people []*person, at place.Fix) float64 {
	latest := math.Inf(-1)
	for _, p := range people {
		for _, seat := range p.seats {
			if seat.T > latest && place.Near(seat, at) {
				latest = seat.T
			}
		}
	}
	return latest
}

// weighSeats replaces what the place says of each person by what this fix of it says, and moves their odds by a share of the change.
func weighSeats(people []*person, at place.Fix, share float64) {
	latest, roaming := lastUsed(people, at), 0.0
	for _, p := range people {
		roaming = max(roaming, roamingRoom*p.leaves())
	}
	for _, p := range people {
		best, leaves := 0.0, max(p.leaves(), roaming)
		if len(p.seats) > 0 && lastUsed(people, p.seats[0]) > p.seats[0].T {
			leaves = max(leaves, displacedShare)
		}
		for i, seat := range p.seats {
			if i > 0 && !place.Near(seat, at) {
				continue
			}
			odds := place.Link(seat, at, leaves)
			if i > 0 {
				odds += place.Link(p.seats[0], at, 1) - formerSeatCost // if there was time to get back
			}
			if seat.T < latest && place.Near(seat, at) {
				odds -= takenSeatCost
			}
			if i == 0 || odds > best {
				best = odds
			}
		}
		p.odds, p.seatOdds = p.odds+share*(best-p.seatOdds), best
	}
}

// renew replaces the people by the speakers of a review of the frames before tick
// end. ids are theirs, and pairs say which ids their frames had been given.
func (f *follower) renew(result cluster.Result, ids []int, pairs []overlap, end int) {
	var people []*person
	for label, model := range result.Speakers {
		people = append(people, &person{id: ids[label], model: model, seats: model.Seats, odds: -cluster.Followed.Cost()})
	}
	for _, old := range f.people {
		label := slices.Index(ids, old.id)
		if i := slices.IndexFunc(pairs, func(p overlap) bool { return p.id == old.id }); label < 0 && i >= 0 {
			label = pairs[i].label
		}
		switch {
		case old.id != 0 && label >= 0:
			people[label].inherit(old, float64(end)/framesPerSecond)
			if old == f.current {
				f.current = people[label]
			}
		case old.model == nil || old == f.current: // they first spoke after the review began
			old.model, people = nil, append(people, old)
		}
	}
	if last := people[result.Labels[len(result.Labels)-1]]; f.since < end && last != f.current {
		last.odds = max(last.odds, reviewLead)
	}
	f.people, f.scorer = people, result.Scorer
	if f.previous.Place.Known {
		weighSeats(people, f.previous.Place, 0) // the odds that they inherit hold the place already
	}
}

// inherit takes over old's odds, and the seats that they have taken since a time.
func (p *person) inherit(old *person, since float64) {
	p.odds = max(p.odds, old.odds)
	for _, seat := range slices.Backward(old.seats) {
		if seat.T > since {
			p.sit(seat)
		}
	}
}
