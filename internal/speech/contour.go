package speech

const (
	// A pitch moves by at most this share a hop, and stays one contour.
	widestStep = 0.13

	// A candidate's voicing is its salience, plus chainWeight for each neper of
	// its chain up to chainFull, less a cost. The cost rises with pitch, since
	// few harmonics fit a comb more easily, and beeps and knocks are high.
	chainWeight = 0.32
	chainFull   = 2.5
	voicingCost = 0.72
	costPerHz   = 0.0038
	// evidenceMemory is the share of the evidence that lasts a hop: short, as a vowel in quick talk is.
	evidenceMemory = 0.53
	// A hop that falls under this share of the last one's level is only ringing.
	// What is struck can be as harmonic as a voice, but it never holds its level.
	ringingFall = 0.88
	// A hop that rises by strikeRise is a strike. While that passes through the window, for
	// strikeHops, its partials sharpen, which looks like a glide.
	strikeRise = 6
	strikeHops = 3

	// Steps of pitch, as shares a hop, count from jitter, by which noise moves
	// a steady tone, up to steepestStep, beyond which they are likelier slips.
	jitter       = 0.002
	steepestStep = 0.03
)

// contour is a pitch followed from hop to hop.
type contour struct {
	hz float32
	// evidence sums the recent voicing.
	evidence float32
	// step is the latest relative change of pitch, and glide how much of it carried on the one before.
	step, glide float32
}

// contours are the pitches being followed.
type contours struct {
	live        [candidates]contour
	lastLevel   float32
	sinceStrike float32 // hops
}

// follow extends the contours by a hop, and returns the one with most evidence, or the zero contour.
func (cs *contours) follow(f *features) (best contour) {
	weight := f.body
	if f.level[0] < ringingFall*cs.lastLevel {
		weight = 0
	}
	if cs.sinceStrike++; f.level[0] > strikeRise*cs.lastLevel {
		cs.sinceStrike = 0
	}
	cs.lastLevel = f.level[0]
	old := cs.live
	for i, c := range f.pitches {
		var from contour
		for _, o := range old {
			if o.evidence > from.evidence && abs(o.hz-c.hz) < widestStep*c.hz {
				from = o
			}
		}
		if cs.live[i] = from.extend(c, weight); cs.live[i].evidence > best.evidence {
			best = cs.live[i]
		}
	}
	return best
}

// struck reports whether a strike is passing through the window.
func (cs *contours) struck() bool { return cs.sinceStrike < strikeHops }

// extend returns the contour after a hop that counts by weight, from 0 to 1. The zero contour starts a new one.
func (c contour) extend(to candidate, weight float32) contour {
	voicing := to.salience + chainWeight*min(to.chain, chainFull) - voicingCost - costPerHz*to.hz
	next := contour{hz: to.hz, evidence: evidenceMemory*c.evidence + weight*voicing}
	if c.hz > 0 {
		next.step = to.hz/c.hz - 1
	}
	if next.step*c.step > 0 {
		next.glide = weight * max(min(abs(next.step), abs(c.step), steepestStep)-jitter, 0)
	}
	return next
}

func abs(x float32) float32 { return max(x, -x) }
