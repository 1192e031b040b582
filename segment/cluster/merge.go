package cluster

import (
	"math"
	"slices"

	"talkerd/segment/blob"
	"talkerd/segment/place"
)

// The weights turn each cue into log odds that two groups are one person. They
// were fitted on pairs of readers in simulated rooms, with and without the
// differences between their microphones.
const (
	timbreWeight  = 0.3
	mixtureWeight = 0.35
	pitchWeight   = 0.3
	// voiceGrowth takes back part of the evidence's growth with length: a voice's hops are not independent over minutes either.
	voiceGrowth = -0.25
	// voiceBias, for each 100 hops, moves the point at which two voices are judged one.
	voiceBias = 0.0
	// mergeBias is the prior log odds of one person against two.
	mergeBias = 0.5
	// seatOdds bounds what a shared place can say: two people can be on one bearing, or take turns at a lectern.
	seatOdds = 7.0
	// Blobs that overlap by sameOverlap say nothing; each further 1 is worth overlapOdds.
	sameOverlap = 0.4
	overlapOdds = 12.0
	// distanceWeight is the log odds that a unit of equation 7 is worth in choosing the next pair.
	distanceWeight = 1.0
)

// pairing is how two groups compare.
type pairing struct {
	// odds are the log odds that they are one person, and distance is equation 7.
	odds, distance float64
}

// merge joins the closest two groups, again and again, until the stop rule holds
// for every pair. The paper stops at the first pair whose ΔBIC is positive or
// whose blobs are disjoint; here the two add up as odds, pair by pair.
func (f *features) merge(groups []*group) []*group {
	pairs := make([][]pairing, len(groups))
	for i, a := range groups {
		f.model(a)
		for _, b := range groups[:i] {
			pairs[i] = append(pairs[i], f.compare(a, b))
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
				pairs[max(i, kept)][min(i, kept)] = f.compare(g, groups[kept])
			}
		}
	}
}

// closest returns the closest pair of those that may merge.
func closest(pairs [][]pairing) (a, b int, found bool) {
	best := math.Inf(-1)
	for i, row := range pairs {
		for j, p := range row {
			if closeness := p.odds - distanceWeight*p.distance; p.odds > 0 && closeness > best {
				a, b, best, found = i, j, closeness, true
			}
		}
	}
	return a, b, found
}

func (f *features) compare(a, b *group) pairing {
	odds, handovers := placeOdds(a, b)
	p := pairing{odds: odds + mergeBias}
	var beta, divergence, voiceDistance float64
	if a.blob.Map != nil && b.blob.Map != nil {
		var overlap float64
		divergence, overlap = blob.Compare(a.blob, b.blob)
		beta = min(trust(a.blob, a.frames), trust(b.blob, b.frames))
		seen := beta * overlapOdds * (overlap - sameOverlap)
		if seen < 0 && handovers < 2 {
			seen /= 2 // one spoke only after the other had finished, and may be the same person in another seat
		}
		p.odds += seen
	}
	if f.timbre != nil {
		mixture := f.mixture.Pooled(a.mixture, b.mixture) - a.mixtureEvidence - b.mixtureEvidence
		size := size(a, b)
		p.odds += f.gaussianOdds(a, b) + math.Pow(size, voiceGrowth)*(mixtureWeight*mixture+voiceBias*size)
		voiceDistance = a.voice.Distance(b.voice)
	}
	p.distance = (2-beta)*voiceDistance + beta*divergence
	return p
}

// gaussianOdds returns −ΔBIC of timbre and pitch, as log odds.
func (f *features) gaussianOdds(a, b *group) float64 {
	if f.timbre == nil {
		return 0
	}
	timbre := timbreModel.Pooled(a.timbre, b.timbre) - a.timbreEvidence - b.timbreEvidence
	pitch := pitchModel.Pooled(a.pitch, b.pitch) - a.pitchEvidence - b.pitchEvidence
	return math.Pow(size(a, b), voiceGrowth) * (timbreWeight*timbre + pitchWeight*pitch)
}

// size is how many hundred hops a comparison of two groups rests on, which is set by the smaller.
func size(a, b *group) float64 {
	const fewest = 5
	return 1 / (100/float64(a.timbre[0]+fewest) + 100/float64(b.timbre[0]+fewest) + 200.0/enoughHops)
}

// placeOdds returns the log odds that two groups are one person, from how far
// that person would have moved each time the floor passed between them, and how often it did.
func placeOdds(a, b *group) (odds float64, handovers int) {
	earlier, later := a.atoms, b.atoms
	if earlier[0].from > later[0].from {
		earlier, later = later, earlier
	}
	for len(later) > 0 {
		for len(earlier) > 1 && earlier[1].from < later[0].from {
			earlier = earlier[1:]
		}
		odds += place.Link(earlier[0].end, later[0].start)
		earlier, later = later, earlier[1:]
		handovers++
	}
	return min(odds, seatOdds), handovers
}
