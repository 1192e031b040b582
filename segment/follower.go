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
	placedLead = 3
	voiceLead  = 15
	// settleFrames is how long a new track's place is still refined. After that, a change of it is a walk.
	settleFrames = 8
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
	placed bool
	scorer *cluster.Scorer
	people []*person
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
	lead, backdated int
}

// follow decides the next frame with speech.
func (f *follower) follow(frame *cluster.Frame) Decision {
	f.cross(frame)
	if frame.Place.Known && f.fixes < settleFrames {
		f.fixes++
		f.weighSeats(frame.Place)
	}
	f.scorer.Hear(frame)
	for _, p := range f.people {
		if p.model != nil {
			p.odds += f.scorer.Score(p.model)
		}
	}
	f.previous = *frame
	f.age++

	speaker := f.choose(frame)
	if speaker == nil {
		return Decision{}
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
		decision.Blob, decision.BlobBox, decision.BlobTrust = m.Blob.Map, m.Blob.Main.Box, m.Trust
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
		if f.placed {
			boundary = cluster.Moved // the seats remember who spoke last
		}
	}
	floor := -switchShare * boundary.Cost()
	for _, p := range f.people {
		p.odds = max(p.odds, floor)
	}
	if f.stranger.odds = max(f.stranger.odds, floor-strangerCost); boundary == cluster.Moved {
		f.stranger.odds = -strangerCost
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
			odds := place.Link(seat, at)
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

	f.backdated = 0
	switch {
	case f.placed && !frame.Place.Known && f.age <= placedLead:
		return nil
	case f.lead == 0:
		return known
	case known == nil || f.lead >= voiceLead || frame.Place.Known && f.lead >= placedLead:
		newcomer := f.admit()
		f.backdated, f.lead, f.stranger.odds = f.lead-1, 0, -strangerCost
		return newcomer
	case frame.Place.Known:
		return nil
	}
	return known
}

// admit gives someone new an id.
func (f *follower) admit() *person {
	f.issued++
	p := &person{id: f.issued}
	f.people = append(f.people, p)
	return p
}

// doubtful reports whether the frame went to someone of whom there is no model.
func (f *follower) doubtful() bool { return f.lead > 0 || f.current != nil && f.current.model == nil }

func (f *follower) find(id int) *person {
	if i := slices.IndexFunc(f.people, func(p *person) bool { return p.id == id }); i >= 0 {
		return f.people[i]
	}
	return nil
}

// merge has into take the place of from.
func (f *follower) merge(from, into *person) {
	if from.odds > into.odds {
		into.odds, into.seatOdds = from.odds, from.seatOdds
	}
	if f.current == from {
		f.current = into
	}
	f.forget(from)
}

func (f *follower) forget(gone *person) {
	f.people = slices.DeleteFunc(f.people, func(p *person) bool { return p == gone })
}
