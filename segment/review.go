package segment

import (
	"cmp"
	"maps"
	"slices"

	"talkerd/segment/cluster"
)

const (
	// A review takes time in proportion to the history. One is due when the
	// history has gained a routineShare and reviewFrames, which keeps their cost a second constant; or
	// an urgentShare, if doubtFrames of that fitted no model.
	routineShare = 1.0 / 6
	urgentShare  = 1.0 / 40
	reviewFrames = 15
	doubtFrames  = 8
	// delayFrames of history add a frame to the time that a review is given: about ten times what it needs.
	delayFrames = 400
	// An id that reviews find no voice for is merged after restShare times its own speech has passed, or longestRest frames of speech.
	restShare   = 2
	longestRest = 300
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
	// heardFrames counts all frames of speech.
	heardFrames int
}

func (s *schedule) heard(doubtful bool) {
	s.fresh++
	s.heardFrames++
	if doubtful {
		s.doubtful++
	}
}

func (s *schedule) due(historyFrames int) bool {
	gained := float64(s.fresh) / float64(max(historyFrames, 1))
	return !s.running && (s.fresh >= reviewFrames && gained >= routineShare || s.doubtful >= doubtFrames && gained >= urgentShare)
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
	labels := r.result.Labels
	pairs := overlaps(labels, func(frame int) int { return d.history.entries[frame].given })
	ids := claim(pairs, len(r.result.Speakers))
	d.follower.renew(r.result, ids, pairs, r.frames[len(r.frames)-1].Tick+1)
	d.retire(pairs, ids)
	d.history.trim(labels, !d.options.Hindsight)
	d.schedule.running = false
}

// retire merges each id that no cluster has claimed for a while into the one that has most of its speech.
// Until then the id only rests, and a review that tells the two apart again gives it back.
func (d *Diarizer) retire(pairs []overlap, ids []int) {
	resting := map[int]int{}
	done := slices.Clone(ids)
	for _, pair := range pairs {
		if slices.Contains(done, pair.id) {
			continue
		}
		done = append(done, pair.id)
		since, rested := d.resting[pair.id]
		if !rested {
			since = d.schedule.heardFrames
		}
		into := ids[pair.label]
		if into == 0 || d.schedule.heardFrames-since < min(restShare*pair.frames, longestRest) {
			resting[pair.id] = since
			continue
		}
		d.history.rename(pair.id, into)
		d.record.rename(pair.id, into)
		d.merges = append(d.merges, Merge{From: pair.id, Into: into})
	}
	d.resting = resting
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
