package segment

import (
	"math"
	"slices"

	"talkerd/segment/cluster"
	"talkerd/segment/place"
)

const (
	// strangerCost is the log odds against a new voice being someone new rather than any one known person.
	strangerCost = 1.5
	// Someone new gets an id after leading for placedLead frames with a place, and voiceLead without.
	placedLead     = 3
	reviewLead     = 1.5
	walkSpeed      = 0.3
	walkShare      = 0.4
	slipShare      = 0.3
	strangerGrowth = 0.5
	slipHops       = 7
	placedGain     = 0.5
	liveGain       = 1.0
	// settleFrames is how long a new track's place is still refined. After that, a change of it is a walk.
	settleFrames = 12
	// formerSeatCost is the log odds against a return to an earlier seat, and takenSeatCost
	// against speaking from a seat where someone else has spoken since.
	formerSeatCost = 1.0
	takenSeatCost  = 2.0
	// switchShare is the part of hindsight's cost of a change of speaker that a live
	// decision pays. It has to follow at once, and can think again.
	switchShare = 0.6
)

// person is a speaker as the follower knows them.
type person struct {
	id int
	// model is nil until a review has heard them.
	model *cluster.Speaker
	// seats are the last distinct places from which they spoke, the latest first.
	seats []place.Fix
	// odds are the log odds of the likeliest history in which they speak now,
	// against the leader's; seatOdds is the part of them that is due to place.
	odds, seatOdds float64
}

// follower decides each frame at once: the forward pass of a Viterbi search over
// the known people and a stranger, who sounds like anyone and may be anywhere.
type follower struct {
	placed, unbroken bool
	heard            int
	scorer           *cluster.Scorer
	people           []*person
	// stranger has no id and no model.
	stranger person
	issued   int

	previous cluster.Frame
	current  *person
	// since is the tick at which current took the floor.
	since int
	// age counts the frames since the last pause or change of source, and fixes those of them with a place.
	age, fixes int
	// lead counts the frames for which the stranger has led, and backdated, on the frame that gives them an id, those before it.
	lead int
}

// follow decides the next frame with speech.
func (f *follower) follow(frame *cluster.Frame) Decision {
	f.cross(frame)
	if frame.Place.Known {
		f.fixes++
		if frame.Place.Frames = f.fixes; f.fixes <= settleFrames {
			f.weighSeats(frame.Place)
		}
	}
	f.scorer.Hear(frame)
	gain := liveGain
	if frame.Place.Known {
		gain = placedGain
	}
	for _, p := range f.people {
		if p.model != nil {
			p.odds += gain * f.scorer.Score(p.model)
		}
	}
	f.previous = *frame
	f.age++
	f.heard++

	speaker := f.choose(frame)
	if speaker == nil {
		return Decision{}
	}
	if speaker.id == 0 {
		f.issued++
		speaker.id = f.issued
	}
	if speaker != f.current {
		f.current, f.since = speaker, frame.Tick
	}
	total := math.Exp(f.stranger.odds)
	for _, p := range f.people {
		total += math.Exp(p.odds)
	}
	decision := Decision{Speaker: speaker.id, Confidence: math.Exp(speaker.odds) / total, Since: float64(frame.Tick-f.since) / framesPerSecond}
	if m := speaker.model; m != nil {
		decision.ByVoice, decision.ByBlob = m.Voiced, m.Blob.Map != nil
		decision.Blob, decision.BlobBox, decision.BlobTrust = m.Blob.Map, m.Blob.Main.Box, m.Blob.Trust
	}
	return decision
}

// cross lets anyone take over from the leader, at the cost of the boundary before frame.
func (f *follower) cross(frame *cluster.Frame) {
	boundary := cluster.Between(&f.previous, frame)
	if boundary >= cluster.Paused {
		if f.current != nil && f.lead == 0 && f.fixes >= placedLead {
			f.current.sit(f.previous.Place)
		}
		f.age, f.fixes, f.lead = 0, 0, 0
		for _, p := range f.people {
			p.seatOdds = 0
		}
		f.unbroken = boundary == cluster.Moved && frame.Quiet < slipHops
	}
	floor := -switchShare * boundary.Cost()
	if f.placed && boundary >= cluster.Paused && !f.unbroken {
		floor = 0 // the seats remember who spoke last
	}
	for _, p := range f.people {
		p.odds = max(p.odds, floor)
	}
	if f.stranger.odds = max(f.stranger.odds, floor-strangerCost); f.placed && boundary >= cluster.Paused {
		f.stranger.odds = floor - strangerCost - strangerGrowth*min(math.Log1p(float64(f.heard)/200), 2)
	}
}

// sit makes at the person's latest seat.
func (p *person) sit(at place.Fix) {
	p.seats = slices.DeleteFunc(p.seats, func(seat place.Fix) bool { return place.Near(seat, at) })
	p.seats = slices.Insert(p.seats[:min(len(p.seats), cluster.MostSeats-1)], 0, at)
}

// weighSeats replaces what the place says of each person by what this fix of it says.
func (f *follower) weighSeats(at place.Fix) {
	latest := math.Inf(-1)
	for _, p := range f.people {
		for _, seat := range p.seats {
			if place.Near(seat, at) {
				latest = max(latest, seat.T)
			}
		}
	}
	for _, p := range f.people {
		best := 0.0
		for i, seat := range p.seats {
			odds := place.Link(seat, at, f.leaves(p))
			if i > 0 {
				odds -= formerSeatCost
			}
			if seat.T < latest && place.Near(seat, at) {
				odds -= takenSeatCost
			}
			if i == 0 || odds > best {
				best = odds
			}
		}
		p.odds, p.seatOdds = p.odds-p.seatOdds+best, best
	}
}

// leaves returns the probability that p now speaks from somewhere new.
func (f *follower) leaves(p *person) float64 {
	leaves := place.Settled
	if p.model != nil {
		leaves = max(leaves, p.model.Restlessness)
	}
	if len(p.seats) > 0 && p.seats[0].Speed > walkSpeed {
		leaves = max(leaves, walkShare)
	}
	return leaves
}

// choose returns the speaker, or nil while it is too early to say, and counts all odds from the leader's.
func (f *follower) choose(frame *cluster.Frame) *person {
	var known *person
	for _, p := range f.people {
		if known == nil || p.odds > known.odds || p.odds == known.odds && p == f.current {
			known = p
		}
	}
	top := f.stranger.odds
	if f.lead++; known != nil && known.odds >= top {
		top, f.lead = known.odds, 0
	}
	for _, p := range f.people {
		p.odds -= top
	}
	f.stranger.odds -= top

	switch {
	case f.placed && !frame.Place.Known && f.age <= placedLead:
		return nil
	case f.lead == 0:
		return known
	case known == nil || frame.Place.Known && f.lead >= placedLead:
		f.people = append(f.people, new(person))
		f.lead, f.stranger.odds = 0, -strangerCost
		return f.people[len(f.people)-1]
	case frame.Place.Known:
		return nil
	}
	return known
}

// doubtful reports whether the frame went to someone of whom there is no model.
func (f *follower) doubtful() bool { return f.lead > 0 || f.current != nil && f.current.model == nil }

// renew replaces the people by those of a review of the frames up to time end.
// ids are theirs, and pairs say whose frames they had been.
func (f *follower) renew(result cluster.Result, ids []int, pairs []overlap, end float64) {
	people := make([]*person, len(ids))
	for label, model := range result.Speakers {
		people[label] = &person{id: ids[label], model: model, seats: model.Seats, odds: -cluster.Followed.Cost()}
	}
	last := people[result.Labels[len(result.Labels)-1]]
	for _, old := range f.people {
		heir := old // someone who first spoke after the review began
		if label := slices.Index(ids, old.id); old.id == 0 {
			continue
		} else if label >= 0 {
			heir = people[label]
		} else if i := slices.IndexFunc(pairs, func(p overlap) bool { return p.id == old.id }); i >= 0 {
			heir = people[pairs[i].label]
		} else if old.model == nil || old == f.current {
			old.model, people = nil, append(people, old)
			continue
		} else {
			continue
		}
		if old.odds > heir.odds {
			heir.odds, heir.seatOdds = old.odds, old.seatOdds
		}
		for _, seat := range slices.Backward(old.seats) {
			if seat.T > end {
				heir.sit(seat)
			}
		}
		if old == f.current {
			f.current = heir
		}
	}
	if float64(f.since)/framesPerSecond < end && last != f.current {
		last.odds = max(last.odds, reviewLead)
	}
	f.people, f.scorer = people, result.Scorer
}
