package segment

import (
	"cmp"
	"maps"
	"slices"

	"talkerd/segment/cluster"
	"talkerd/segment/place"
)

const (
	// A review takes time in proportion to the history. One is due when the
	// history has gained a routineShare, which keeps their cost a second constant; or
	// an urgentShare, if reviewFrames of that went to someone without a model.
	routineShare = 1.0 / 6
	urgentShare  = 1.0 / 40
	reviewFrames = 15
	// delayFrames of history add a frame to the time that a review is given: about ten times what it needs.
	delayFrames = 400
	// Someone with establishedFrames of speech keeps their id until two reviews in a row find no voice for it.
	establishedFrames = 40
)

// Review is the slow work: a clustering of the speech so far. It depends on
// nothing but the input up to its start, and may run on any goroutine.
type Review struct {
	// Delay is after how many further steps the review is to be applied.
	Delay int

	frames []*cluster.Frame
	result cluster.Result
}

// Run does the work.
func (r *Review) Run() { r.result = cluster.Run(r.frames, false) }

// schedule says when a review is due.
type schedule struct {
	running bool
	// fresh counts the frames of speech since the last review began, and doubtful those of them without a model.
	fresh, doubtful int
	// unfound holds the ids that the last review had no voice for.
	unfound []int
}

func (s *schedule) heard(doubtful bool) {
	s.fresh++
	if doubtful {
		s.doubtful++
	}
}

func (s *schedule) due(historyFrames int) bool {
	gained := float64(s.fresh) / float64(max(historyFrames, 1))
	return !s.running && (s.fresh >= reviewFrames && gained >= routineShare || s.doubtful >= reviewFrames && gained >= urgentShare)
}

// StartReview returns the review that is due, or nil. Call it after every step:
// the history is bounded only by reviews. No other is due until this one has been applied.
func (d *Diarizer) StartReview() *Review {
	if !d.schedule.due(len(d.history.entries)) {
		return nil
	}
	d.schedule.running, d.schedule.fresh, d.schedule.doubtful = true, 0, 0
	r := &Review{Delay: 1 + len(d.history.entries)/delayFrames, frames: make([]*cluster.Frame, len(d.history.entries))}
	for i, e := range d.history.entries {
		r.frames[i] = e.frame
	}
	return r
}

// Apply takes in a review that has run. Its merges come out of the next step.
func (d *Diarizer) Apply(r *Review) {
	reviewed, labels := d.history.entries[:len(r.frames)], r.result.Labels
	pairs := overlaps(labels, func(i int) int { return reviewed[i].speaker })
	ids := claim(pairs, len(r.result.Speakers))
	for _, p := range d.follower.people {
		p.model = nil
	}
	d.follower.scorer = r.result.Scorer
	end := float64(r.frames[len(r.frames)-1].Tick+1) / framesPerSecond
	for label, model := range r.result.Speakers {
		p := d.follower.find(ids[label])
		if p == nil {
			p = d.follower.admit()
			ids[label], p.odds = p.id, -cluster.Followed.Cost()
			if label == labels[len(labels)-1] {
				p.odds = strangerCost // the review has found that the one speaking now is new
			}
		}
		since := slices.DeleteFunc(p.seats, func(seat place.Fix) bool { return seat.T <= end })
		p.model, p.seats = model, model.Seats
		for _, seat := range slices.Backward(since) {
			p.sit(seat)
		}
	}
	d.retire(pairs, ids)
	for i, label := range labels {
		if !slices.Contains(d.schedule.unfound, reviewed[i].speaker) {
			reviewed[i].speaker = ids[label]
		}
	}
	remembered := d.history.trim(!d.options.Hindsight)
	d.follower.people = slices.DeleteFunc(d.follower.people, func(p *person) bool { return remembered[p.id] == 0 && p != d.follower.current })
	d.schedule.running = false
}

// retire merges each id that no cluster has claimed into the one that has most of its speech.
func (d *Diarizer) retire(pairs []overlap, ids []int) {
	var unfound []int
	for _, pair := range pairs {
		from := d.follower.find(pair.id)
		if from == nil || slices.Contains(ids, pair.id) || slices.Contains(unfound, pair.id) {
			continue
		}
		if pair.frames >= establishedFrames && !slices.Contains(d.schedule.unfound, pair.id) {
			unfound = append(unfound, pair.id)
			continue
		}
		into := ids[pair.label]
		d.follower.merge(from, d.follower.find(into))
		d.history.rename(pair.id, into)
		d.record.rename(pair.id, into)
		d.merges = append(d.merges, Merge{From: pair.id, Into: into})
	}
	d.schedule.unfound = unfound
}

// overlap is how many frames of a cluster had been given to an id.
type overlap struct{ label, id, frames int }

// overlaps counts them, the largest first.
func overlaps(labels []int, given func(frame int) int) []overlap {
	counts := map[overlap]int{}
	for i, label := range labels {
		if id := given(i); id != 0 {
			counts[overlap{label: label, id: id}]++
		}
	}
	pairs := slices.Collect(maps.Keys(counts))
	for i, pair := range pairs {
		pairs[i].frames = counts[pair]
	}
	slices.SortFunc(pairs, func(a, b overlap) int { return cmp.Or(b.frames-a.frames, a.id-b.id, a.label-b.label) })
	return pairs
}

// claim gives each cluster the id that it shares most with, or 0, and no id twice.
func claim(pairs []overlap, clusters int) []int {
	ids := make([]int, clusters)
	for _, pair := range pairs {
		if ids[pair.label] == 0 && !slices.Contains(ids, pair.id) {
			ids[pair.label] = pair.id
		}
	}
	return ids
}
