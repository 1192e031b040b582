package speech

const (
	chainWeight    = 0.53
	chainFull      = 2.7
	bodyLow        = 0.19
	bodySpan       = 0.25
	chainMemory    = 0.83
	widestStep     = 0.22
	salienceCost   = 1.8
	salienceCap    = 3.3
	evidenceMemory = 0.79
	glideMemory    = 0.94
	clearSalience  = 1.6
	clearSpan      = 1.5
	steepestStep   = 0.012
	jitter         = 0.00083
	ringingWeight  = 0.22
	ringingFall    = 0.9
	strikeRise     = 7.9
)

// contour is a pitch followed from hop to hop.
type contour struct {
	candidate
	// evidence sums the recent salience beyond that of noise.
	evidence float32
	// step is the latest relative change of pitch, and glide sums the recent steps that kept their direction.
	step, glide float32
}

// contours are the pitches being followed.
type contours struct {
	live  [candidates]contour
	level float32
}

// follow extends the contours by a hop, and returns the one with most evidence.
func (cs *contours) follow(f *features) (best contour) {
	weight := ramp(f.body, bodyLow, bodySpan)
	if f.level[0] < ringingFall*cs.level || f.level[0] > strikeRise*cs.level {
		weight *= ringingWeight
	}
	old := cs.live
	cs.level = f.level[0]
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

// extend returns the contour one hop later. The zero contour starts a new one.
func (c contour) extend(to candidate, weight float32) contour {
	gain := min(to.salience+chainWeight*(min(to.chain, chainFull)-chainFull/2), salienceCap) - salienceCost
	next := contour{candidate: to, evidence: evidenceMemory*c.evidence + min(gain, weight*gain), glide: glideMemory * c.glide}
	next.chain = chainMemory*c.chain + (1-chainMemory)*weight*min(to.chain, 3)
	if c.hz > 0 {
		next.step = (to.hz/c.hz - 1) * ramp(min(c.salience, to.salience), clearSalience, clearSpan)
	}
	if next.step*c.step > 0 {
		next.glide += weight * max(min(abs(next.step), abs(c.step), steepestStep)-jitter, 0)
	}
	return next
}

func abs(x float32) float32 { return max(x, -x) }
