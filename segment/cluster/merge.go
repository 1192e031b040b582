package cluster

import (
	"math"
	"slices"

	"talkerd/segment/blob"
	"talkerd/segment/place"
)

// The weights turn each cue into log odds that two groups are one person. Those
// of the voice come from a logistic regression on pairs of clusters.
const (
	voiceBias     = 0.0
	voiceBase     = 21.0
	likenessOdds  = 105.0
	neighbourOdds = 82.0
	distanceOdds  = 14.0
	// halfPhrases is the speech at which the voice counts for half of that.
	halfPhrases     = 2.0
	placedVoice     = 1.0
	crowdedOdds     = 3.0
	placedBase      = 26.0
	placedLikeness  = 120.0
	placedNeighbour = 45.0
	placedDistance  = 30.0
	placedBias      = 0.0
	// Blobs that overlap by sameOverlap say nothing; each further 1 is worth overlapOdds.
	sameOverlap = 0.4
	overlapOdds = 12.0
	// In choosing the next pair, these are the log odds that likeness and equation 7 are worth.
	likenessRank    = 30.0
	distanceRank    = 10.0
	divergenceScale = 0.5
)

// pairing is how two groups compare: the log odds that they are one person, and how soon they should be merged.
type pairing struct{ odds, closeness float64 }

// merge joins the closest two groups, again and again, until the stop rule holds
// for every pair. The paper stops at the first pair whose voices differ or whose
// blobs are disjoint; here the two add up as odds, pair by pair. caution is taken off each likeness.
func (f *features) merge(groups []*group, caution float64) []*group {
	pairs := make([][]pairing, len(groups))
	for i, a := range groups {
		f.model(a)
		for _, b := range groups[:i] {
			pairs[i] = append(pairs[i], f.compare(a, b, caution))
		}
	}
	for {
		gone, kept, found := closest(pairs)
		if !found {
			return slices.DeleteFunc(groups, func(g *group) bool { return g == nil })
		}
		groups[kept].absorb(groups[gone])
		groups[gone] = nil
		f.model(groups[kept])
		for i, g := range groups {
			if i != gone {
				pairs[max(i, gone)][min(i, gone)] = pairing{}
			}
			if g != nil && i != kept {
				pairs[max(i, kept)][min(i, kept)] = f.compare(g, groups[kept], caution)
			}
		}
	}
}

// closest returns the closest pair of those that may merge.
func closest(pairs [][]pairing) (a, b int, found bool) {
	best := math.Inf(-1)
	for i, row := range pairs {
		for j, p := range row {
			if p.odds > 0 && p.closeness > best {
				a, b, best, found = i, j, p.closeness, true
			}
		}
	}
	return a, b, found
}

func (f *features) compare(a, b *group, caution float64) pairing {
	var odds, beta, divergence float64
	if f.placed {
		odds = placeOdds(a, b) + placedBias
	}
	if a.blob.Map != nil && b.blob.Map != nil {
		var overlap float64
		divergence, overlap = blob.Compare(a.blob, b.blob)
		beta = min(a.blob.Trust, b.blob.Trust) // equation 8
		odds = beta * overlapOdds * (overlap - sameOverlap)
		if odds < 0 && !interleaved(a, b) {
			odds /= 2 // it may be one person in another seat
		}
	}
	p := pairing{odds: odds, closeness: odds - distanceRank*beta*divergenceScale*divergence/2}
	if f.voices == nil {
		return p
	}
	likeness, distance := a.print.Likeness(b.print), a.voice.Distance(b.voice)
	usual := (a.neighbours.mean(f.voices.usual, roomPairs) + b.neighbours.mean(f.voices.usual, roomPairs)) / 2
	weight := phrases(a, b) / (phrases(a, b) + halfPhrases)
	voice := voiceBias + weight*(voiceBase+likenessOdds*(likeness-caution)-neighbourOdds*usual-distanceOdds*distance)
	if f.placed {
		voice = placedVoice * weight * (placedBase + placedLikeness*(likeness-caution) - placedNeighbour*usual - placedDistance*distance)
	}
	p.odds += voice
	p.closeness += likenessRank*likeness - distanceRank*(2-beta)*distance/2 // with the divergence, equation 7
	return p
}

// phrases is how much speech a comparison of two groups rests on, which is set by the shorter.
func phrases(a, b *group) float64 { return 1 / (1/a.print.Phrases() + 1/b.print.Phrases()) }

// interleaved reports whether each of two groups speaks after the other has begun.
func interleaved(a, b *group) bool {
	return a.atoms[len(a.atoms)-1].from > b.atoms[0].from && b.atoms[len(b.atoms)-1].from > a.atoms[0].from
}

// placeOdds returns the log odds that two groups are one person, who went from
// each of their atoms to the next, rather than two who each kept to their own.
func placeOdds(a, b *group) float64 {
	var both place.Path
	var each [2]place.Path
	var last *atom
	var lastK int
	var crowded float64
	rest := [2][]atom{a.atoms, b.atoms}
	for len(rest[0])+len(rest[1]) > 0 {
		k := 0
		if len(rest[0]) == 0 || len(rest[1]) > 0 && rest[1][0].from < rest[0][0].from {
			k = 1
		}
		next := &rest[k][0]
		if last != nil && k != lastK && place.Crowded(last.end, next.start) {
			crowded++
		}
		last, lastK = next, k
		both.Visit(&next.start, &next.end)
		each[k].Visit(&next.start, &next.end)
		rest[k] = rest[k][1:]
	}
	return both.Evidence() - each[0].Evidence() - each[1].Evidence() + crowdedOdds*min(crowded, 3)
}
