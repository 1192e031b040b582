package segment

import (
	"math"
	"slices"

	"talkerd/segment/place"
)

const (
	// batchAtoms are clustered at a time, which keeps the whole linear in the recording's length.
	batchAtoms = 160
	// mostGroups bounds the clusters, and so the speakers of one recording.
	mostGroups = 64
	// caution is the log odds that the first merging asks beyond the last. A cluster of two voices is like
	// everyone and would swallow them all, so doubtful merges wait until resegmentation has cleaned the clusters.
	caution = 2.0
	// Voices are plainly one if they lie within plainShare of the way from the same voice to different ones.
	plainShare = 0.2
	// Evidence from places grows only logarithmically beyond placeLimit: a track that sticks to an echo repeats its mistake.
	placeLimit = 2.5
	// While more speech may come, two places with two ids are held apart by up to waitingOdds more, until waitingSeconds of each voice have been heard.
	waitingOdds, waitingSeconds = 4.0, 8.0
	// Each time that the floor passes between two groups at one position is worth sharedSeatOdds, since two cannot sit there.
	sharedSeatOdds = 3.0
	// A cluster with less than smallShare of the speech is more often an odd stretch of someone else's than a
	// speaker, by the log odds smallOdds for each factor of e.
	smallShare, smallOdds = 0.13, 6.0
	// The log odds against someone's sounding unlike themselves are oddOdds times the share of all speech in which they do.
	oddOdds = 36
	// Those who speak after a break are others than before it by the log odds breakOdds.
	breakOdds = 4.0
)

// merge is agglomerative clustering: it joins the two groups with the highest odds of being one person while those are positive.
func merge(groups []*group, odds func(a, b *group) float64) []*group {
	pairs := make([][]float64, len(groups))
	for i, a := range groups {
		pairs[i] = make([]float64, i)
		for j, b := range groups[:i] {
			pairs[i][j] = odds(a, b)
		}
	}
	for {
		gone, kept, best := 0, 0, 0.0
		for i, row := range pairs {
			for j, value := range row {
				if value > best {
					gone, kept, best = i, j, value
				}
			}
		}
		if best == 0 {
			return slices.DeleteFunc(groups, func(g *group) bool { return g == nil })
		}
		groups[kept].absorb(groups[gone])
		groups[gone], pairs[gone] = nil, nil
		for i, g := range groups {
			if g != nil && i > gone {
				pairs[i][gone] = 0
			}
			if g != nil && i != kept {
				pairs[max(i, kept)][min(i, kept)] = odds(g, groups[kept])
			}
		}
	}
}

// inBatches clusters each batch of groups, and then that with the clusters so far. It keeps the mostGroups largest.
func inBatches(singles []*group, cluster func([]*group) []*group) (groups []*group) {
	batches := (len(singles) + batchAtoms - 1) / batchAtoms
	for batch := range slices.Chunk(singles, (len(singles)+batches-1)/batches) {
		if groups == nil {
			groups = cluster(batch)
		} else {
			groups = cluster(append(groups, cluster(batch)...))
		}
		slices.SortStableFunc(groups, func(a, b *group) int { return b.frames - a.frames })
		groups = groups[:min(len(groups), mostGroups)]
	}
	return groups
}

// soundOdds returns the log odds, by voice and place, that two groups are one person.
func (d *diarizer) soundOdds(a, b *group) float64 {
	odds := d.Scoring.Room.LLR(a.voice, b.voice) - breakOdds*broken(a, b)
	if d.placed {
		odds += d.placeOdds(a, b)
	}
	return odds
}

// plainly is positive for two groups that are plainly one person. A long cluster would have a high LLR with any
// phrase from the same microphone, and swallow the others' before they found each other, so length counts for nothing here.
func (d *diarizer) plainly(a, b *group) float64 {
	odds := d.Scoring.Room.Surplus(a.voice, b.voice, plainShare) - breakOdds*broken(a, b)
	if d.placed { // no likeness of a phrase or two outweighs another place
		return min(odds, caution) + d.placeOdds(a, b) - caution
	}
	return odds
}

// jointOdds returns the stop rule: the log odds by sound, by the picture as far as it has proved itself on groups, and by size.
func (d *diarizer) jointOdds(groups []*group) func(a, b *group) float64 {
	cues := d.judgeCues(groups)
	return func(large, small *group) float64 {
		if small.frames > large.frames {
			large, small = small, large
		}
		share := float64(small.frames) / float64(small.frames+large.frames)
		// The smaller may be an odd stretch of the larger, in which they sound as they would in another room.
		odds := max(d.Scoring.Room.LLR(large.voice, small.voice), d.Scoring.Enrolled.LLR(large.voice, small.voice)-oddOdds*float64(small.frames)/float64(len(d.frames)))
		odds -= breakOdds * broken(large, small)
		for _, cue := range cues {
			odds += cue.odds(large, small)
		}
		// Someone who has only just arrived has had no time to say much.
		share = max(share, float64(small.frames)/float64(len(d.frames)-small.atoms[0].from))
		slight := smallOdds * max(math.Log(smallShare/share), 0)
		if d.placed { // a seat of their own vouches for a speaker, however little they say
			return odds + d.placeOdds(large, small) + slight/2
		}
		return odds + slight
	}
}

// given returns the live id in the middle of g's longest atom.
func (d *diarizer) given(g *group) int {
	longest := slices.MaxFunc(g.atoms, func(a, b atom) int { return a.to - a.from - (b.to - b.from) })
	return d.frames[(longest.from+longest.to)/2].Given
}

// broken returns the probability that a break in the talk lies between the whole of one group and the whole of the other.
func broken(a, b *group) float64 {
	if a.atoms[0].from > b.atoms[0].from {
		a, b = b, a
	}
	last, first := &a.atoms[len(a.atoms)-1], &b.atoms[0]
	if last.from > first.from {
		return 0
	}
	return 1 - place.Clock{Idle: last.end.Idle}.Stays(place.Clock{Idle: first.start.Idle})
}

// placeOdds returns the log odds that two groups are one person, who went from
// each of their atoms to the next, rather than two who each kept to their own.
func (d *diarizer) placeOdds(a, b *group) float64 {
	var both place.Path
	var last *atom
	rest, side, odds := [2][]atom{a.atoms, b.atoms}, 0, 0.0
	for len(rest[0])+len(rest[1]) > 0 {
		if other := rest[1-side]; len(rest[side]) == 0 || len(other) > 0 && other[0].from < rest[side][0].from {
			side = 1 - side
			if next := &other[0].start; last != nil && next.Located && place.Near(&last.end, next) {
				odds += sharedSeatOdds * next.Stays(last.end.Clock)
			}
		}
		last, rest[side] = &rest[side][0], rest[side][1:]
		both.Visit(&last.start, &last.end)
	}
	odds += both.Evidence() - a.path.Evidence() - b.path.Evidence()
	odds = math.Copysign(placeLimit*math.Log1p(math.Abs(odds)/placeLimit), odds)
	if odds < 0 && !d.Complete && d.given(a) != d.given(b) {
		odds -= waitingOdds * max(1-min(a.voice.Seconds, b.voice.Seconds)/waitingSeconds, 0)
	}
	return odds
}
