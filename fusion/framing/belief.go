package framing

import (
	"math"
	"slices"

	"talkerd/fusion/figure"
)

const (
	// handover is the chance that the floor passes in a frame of speech, and pauseHandover in a frame of silence.
	handover, pauseHandover = 0.003, 0.15
	// recentKeep is how much of a figure's recent activity stays with each
	// picture: about as long as it takes to notice a new voice.
	recentKeep = 0.85
)

// candidate is a figure who may be the talker.
type candidate struct {
	figure.Figure
	// standing is the figure's likeness beside the likeliest one's.
	standing float64
	// belief is the chance, by motion alone, that they hold the floor.
	belief float64
	// recent is their log likelihood of talking, summed over the last pictures.
	recent float64
}

// candidates follow which figure holds the floor, as a hidden Markov model.
type candidates struct {
	all, spare []candidate
}

// replace takes in the figures of a new picture, the likeliest first.
func (c *candidates) replace(figures []figure.Figure) {
	next := c.spare[:0]
	for _, seen := range figures {
		var known candidate
		if i := slices.IndexFunc(c.all, func(old candidate) bool { return old.ID == seen.ID }); i >= 0 {
			known = c.all[i]
		} else if i = slices.IndexFunc(c.all, func(old candidate) bool { return old.Head.IoU(seen.Head) > sameShot }); i >= 0 {
			known = c.all[i]
		}
		known.Figure, known.standing = seen, seen.Likeness/figures[0].Likeness
		next = append(next, known)
	}
	c.all, c.spare = next, c.all
}

// pass lets the floor go to anyone with the given chance.
func (c *candidates) pass(chance float64) {
	for i := range c.all {
		c.all[i].belief += chance * (1/float64(len(c.all)) - c.all[i].belief)
	}
}

// restart goes by recent activity alone, because another voice has taken over.
func (c *candidates) restart() {
	for i := range c.all {
		c.all[i].belief = math.Exp(c.all[i].recent)
	}
	c.normalise()
}

func (c *candidates) normalise() {
	total := 0.0
	for i := range c.all {
		total += c.all[i].belief
	}
	for i := range c.all {
		c.all[i].belief /= max(total, math.SmallestNonzeroFloat64)
	}
}
