package segment

import (
	"math"
	"slices"

	"talkerd/segment/cluster"
	"talkerd/segment/place"
)

const (
	// strangerCost is the log odds against a new voice being someone new rather than any one known
	// person. It rises by up to lateCost while nobody new turns up, half of that in lateFrames of speech.
	strangerCost = 1.5
	lateCost     = 2.0
	lateFrames   = 400
	// doubtCost is the same without an array, when the stranger's lead only calls for a review.
	doubtCost = 0.5
	// Someone at a new place gets an id after leading for placedLead frames. Without a place, only a review can tell.
	placedLead = 2
	// switchShare is the part of hindsight's cost of a change of speaker that a live
	// decision pays. It has to follow at once, and can think again.
	switchShare = 0.5
	// placedSwitchShare is the same with an array, which shows most changes by itself.
	placedSwitchShare = 0.6
	// A frame's voice and motion count for frameLimit at most, and beside a place, which holds the line against noise, placedGain times that.
	frameLimit = 3.0
	placedGain = 1.3
	// The place goes on counting in each frame, so that only a clear voice outweighs it in the end:
	// by seatGain times its odds, and by awayCost against a sitter whom it does not fit.
	seatGain = 0.03
	awayCost = 0.12
	// unnamedCost is the log odds against a cluster that has no id yet. Beside an array, which gives
	// newcomers their ids at once, it is more often an odd stretch of someone known.
	unnamedCost = 4.0
)

// follower decides each frame at once: the forward pass of a Viterbi search over
// the known people and a stranger, who sounds like anyone and may be anywhere.
type follower struct {
	placed bool
	scorer *cluster.Scorer
	people []*person
	// stranger is the log odds of someone unknown, and lead the frames for which they have led.
	stranger float64
	lead     int
	// issued counts the ids, and heard the frames of speech since the last was given.
	issued, heard int

	previous cluster.Frame
	current  *person
	// since is the tick at which current took the floor.
	since int
	// age counts the frames since the last pause or change of source, and fixes those of them with a place.
	age, fixes int
}

// follow decides the next frame with speech, and notes in it how long its place has been followed.
func (f *follower) follow(frame *cluster.Frame) Decision {
	f.cross(frame)
	f.weigh(frame)
	f.previous = *frame
	f.age++
	f.heard++

	speaker := f.choose(frame)
	if speaker == nil {
		return Decision{}
	}
	if speaker.id == 0 {
		f.issued++
		speaker.id, f.heard = f.issued, 0
	}
	if speaker != f.current {
		f.current, f.since = speaker, frame.Tick
	}
	total := math.Exp(f.stranger)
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
	floor := -switchShare * boundary.Cost()
	newcomer := floor - doubtCost
	if f.placed {
		floor = -placedSwitchShare * boundary.Cost()
		newcomer = floor - strangerCost - lateCost*float64(f.heard)/float64(f.heard+lateFrames)
	}
	f.stranger = max(f.stranger, newcomer)
	if boundary == cluster.Paused && f.placed {
		newcomer, floor = newcomer-floor, 0 // the seats remember who spoke last
	}
	if boundary >= cluster.Paused {
		if f.current != nil && f.lead == 0 && f.fixes >= placedLead {
			f.current.sit(f.previous.Place)
		}
		f.age, f.fixes, f.lead, f.stranger = 0, 0, 0, newcomer
		for _, p := range f.people {
			p.seatOdds = 0
		}
	}
	for _, p := range f.people {
		if f.placed && p.id == 0 {
			p.odds = max(p.odds, floor-unnamedCost)
		} else {
			p.odds = max(p.odds, floor)
		}
	}
}

// weigh adds what the frame's place, voice and motion say of each person.
func (f *follower) weigh(frame *cluster.Frame) {
	gain := 1.0
	if frame.Place.Known {
		f.fixes++
		gain, frame.Place.Frames = placedGain, f.fixes
		if f.fixes <= settleFrames {
			weighSeats(f.people, frame.Place, 1)
		}
	}
	f.scorer.Hear(frame)
	for _, p := range f.people {
		p.odds += seatGain * p.seatOdds
		if p.model != nil {
			p.odds += gain * min(max(f.scorer.Score(p.model), -frameLimit), frameLimit)
			if p.seatOdds < 0 {
				p.odds -= awayCost * max(1-p.leaves()/place.Roaming, 0)
			}
		}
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
	top := f.stranger
	if f.lead++; known != nil && known.odds >= top {
		top, f.lead = known.odds, 0
	}
	for _, p := range f.people {
		p.odds -= top
	}
	f.stranger -= top

	switch {
	case f.placed && !frame.Place.Known && f.age <= placedLead:
		return nil
	case f.lead == 0:
		return known
	case known == nil || frame.Place.Known && f.lead >= placedLead && f.unseated():
		newcomer := &person{seatOdds: place.Link(frame.Place, frame.Place, place.Settled)}
		newcomer.sit(frame.Place)
		f.people, f.lead, f.stranger = append(f.people, newcomer), 0, -strangerCost
		return newcomer
	case frame.Place.Known && f.lead < placedLead && known.seatOdds < 0:
		return nil
	}
	return known
}

// unseated reports whether the place is nobody's. A strange voice from a known seat is left to a review.
func (f *follower) unseated() bool {
	return !slices.ContainsFunc(f.people, func(p *person) bool { return p.seatOdds > 0 })
}

// doubtful reports whether the frame fits nobody, or went to someone of whom there is no model.
func (f *follower) doubtful() bool { return f.lead > 0 || f.current != nil && f.current.model == nil }
