package segment

import "slices"

const (
	// Until the room has shown otherwise, a cue's agreement is taken to be priorSame for one person
	// and priorDifferent for two, with priorVariance. Those are worth priorPairs pairs of each kind.
	priorSame, priorDifferent, priorVariance, priorPairs = 0.7, 0.3, 0.1, 1.0
	// mostCueOdds bounds a cue's say.
	mostCueOdds = 6.0
)

// cue weighs one kind of agreement between two looks by how well it has done in this room.
// The two halves of a cluster show how it agrees for one person, and clusters that sound
// clearly unlike how it does for two. A cue that does not tell those apart has no say.
type cue struct {
	agree           func(a, b *look) (agreement, weight float64)
	same, different tally
}

// tally sums up weighted values.
type tally struct{ weight, sum, squares float64 }

func (t *tally) add(x, weight float64) {
	t.weight, t.sum, t.squares = t.weight+weight, t.sum+weight*x, t.squares+weight*x*x
}

func (t *tally) mean() float64 { return t.sum / t.weight }

// pooledVariance returns the variance of two tallies about their own means, with some scatter added.
func pooledVariance(a, b *tally, scatter float64) float64 {
	return (scatter + a.squares - a.mean()*a.sum + b.squares - b.mean()*b.sum) / (a.weight + b.weight)
}

// judgeCues gives each group its look, and returns the cues of the picture.
func (d *diarizer) judgeCues(groups []*group) []*cue {
	if d.motion == nil && !slices.ContainsFunc(d.frames, func(f *Frame) bool { return len(f.Figures) > 0 }) {
		return nil
	}
	cues := []*cue{{agree: blobsAgree}, {agree: figuresAgree}}
	for _, c := range cues {
		c.same.add(priorSame, priorPairs)
		c.different.add(priorDifferent, priorPairs)
	}
	for i, g := range groups {
		half := len(g.atoms) / 2
		early, late := d.lookAt(g.atoms[:half]), d.lookAt(g.atoms[half:])
		for _, c := range cues {
			c.same.add(c.agree(early, late))
		}
		g.look = late.with(early)
		for _, other := range groups[:i] {
			if d.soundOdds(g, other) < -caution {
				for _, c := range cues {
					c.different.add(c.agree(g.look, other.look))
				}
			}
		}
	}
	return cues
}

// odds returns the LLR that two groups are one person, under Gaussians of one variance.
func (c *cue) odds(a, b *group) float64 {
	same, different := c.same.mean(), c.different.mean()
	variance := pooledVariance(&c.same, &c.different, 2*priorPairs*priorVariance)
	agreement, weight := c.agree(a.look, b.look)
	odds := max(same-different, 0) / variance * (agreement - (same+different)/2)
	return weight * min(max(odds, -mostCueOdds), mostCueOdds)
}
