package cluster

import (
	"math"
	"slices"

	"talkerd/segment/blob"
)

const (
	// halfPhrases is the speech at which a comparison of voices counts for half.
	halfPhrases = 2.0
	// placedCost is the prior log odds against a merge where an array helps: most pairs are two people.
	placedCost = 0.5
	// Blobs that overlap by sameOverlap say nothing; each further 1 is worth overlapOdds.
	sameOverlap = 0.4
	overlapOdds = 12.0
	// movedShare of that counts against someone who may have changed seats.
	movedShare = 0.3
	// In choosing the next pair, these are the log odds that a unit of likeness and of equation 7 are worth.
	likenessRank = 30.0
	distanceRank = 5.0
	// divergenceScale brings equation 5 to the scale of equation 2.
	divergenceScale = 0.5
)

// voiceWeights turn a comparison of two voices into the log odds that they are one.
type voiceWeights struct {
	// likeness weighs that of the two, usual that of their own neighbouring phrases, and distance equation 2.
	base, likeness, usual, distance float64
}

// The weights start from logistic regressions on pairs of clusters, of readers in simulated rooms and
// of real meetings. With an array there is no ripple, and a voice must be known again in another place.
var (
	oneMicrophone = voiceWeights{base: 21, likeness: 105, usual: -82, distance: -14}
	besideArray   = voiceWeights{base: 24, likeness: 94, usual: -40, distance: -33}
)

// pairing is how two groups compare: the log odds that they are one person, and how soon they should be merged.
type pairing struct{ odds, closeness float64 }

// caution returns what is taken off the likeness of two groups before they are judged.
type caution func(a, b *group) float64

// always is the same caution with every pair.
func always(likeness float64) caution { return func(_, _ *group) float64 { return likeness } }

// merge joins the closest two groups, again and again, until the stop rule holds
// for every pair. The paper stops at the first pair whose voices differ or whose
// blobs are disjoint; here the two add up as odds, pair by pair.
func (f *features) merge(groups []*group, caution caution) []*group {
	pairs := make([][]pairing, len(groups))
	for i, a := range groups {
		f.model(a)
		for _, b := range groups[:i] {
			pairs[i] = append(pairs[i], f.compare(a, b, caution(a, b)))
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
				pairs[max(i, gone)][min(i, gone)].odds = math.Inf(-1)
			}
			if g != nil && i != kept {
				pairs[max(i, kept)][min(i, kept)] = f.compare(g, groups[kept], caution(g, groups[kept]))
			}
		}
	}
}

// closest returns the closest pair of those that may merge.
func closest(pairs [][]pairing) (a, b int, found bool) {
	best := math.Inf(-1)
	for i, row := range pairs {
		for j, p := range row {
			if p.odds >= 0 && p.closeness > best {
				a, b, best, found = i, j, p.closeness, true
			}
		}
	}
	return a, b, found
}

func (f *features) compare(a, b *group, caution float64) pairing {
	var odds, beta, divergence float64
	weights := oneMicrophone
	if f.placed {
		odds, weights = f.placeOdds(a, b)-placedCost, besideArray
	} else if a.blob.Map != nil && b.blob.Map != nil {
		var overlap float64
		divergence, overlap = blob.Compare(a.blob, b.blob)
		beta = min(a.blob.Trust, b.blob.Trust) // equation 8
		if odds = beta * overlapOdds * (overlap - sameOverlap); odds < 0 {
			odds *= f.apartShare(a, b)
		}
	}
	var voiceOdds, likeness, distance float64
	if f.voices != nil {
		likeness, distance = a.print.Likeness(b.print), a.voice.Distance(b.voice)
		usual := (a.neighbours.mean(f.voices.usual, roomPairs) + b.neighbours.mean(f.voices.usual, roomPairs)) / 2
		voiceOdds = weights.base + weights.likeness*(likeness-caution) + weights.usual*usual + weights.distance*distance
		voiceOdds *= phrases(a, b) / (phrases(a, b) + halfPhrases)
	}
	joint := (2-beta)*distance + beta*divergenceScale*divergence // equation 7
	return pairing{odds: odds + voiceOdds, closeness: odds + likenessRank*likeness - distanceRank*joint}
}

// phrases is how much speech a comparison of two groups rests on, which is set by the shorter.
func phrases(a, b *group) float64 { return 1 / (1/a.print.Phrases() + 1/b.print.Phrases()) }

// apartShare is how far disjoint blobs show that two groups are two people. A blob is motion in
// excess of the other frames', so two groups that are all the speech have disjoint ones
// whoever they are. And if one falls silent before the other starts, it may be one person in another seat.
func (f *features) apartShare(a, b *group) float64 {
	share := 1 - float64(a.frames+b.frames)/float64(len(f.frames))
	if a.atoms[len(a.atoms)-1].from < b.atoms[0].from || b.atoms[len(b.atoms)-1].from < a.atoms[0].from {
		share *= movedShare
	}
	return share
}
