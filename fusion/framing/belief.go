package framing

import (
	"math"
	"slices"

	"talkerd/cca"
	"talkerd/fusion/figure"
)

const (
	// The chance that the floor passes to anyone: in a frame of speech, in one
	// without, and when the diarizer hears a new voice.
	handover, pauseHandover, voiceHandover = 0.01, 0.15, 0.3
	// recentKeep is how much of a figure's recent evidence stays with each
	// frame: about as long as it takes to notice a new voice.
	recentKeep = 0.85
	// A figure whose likeness is evenStanding of the likeliest's is as likely a hand or a shadow as a person.
	evenStanding = 0.5
	// unseenPrior is the prior of a talker who is none of the figures, against 1 for a clear one.
	unseenPrior = 0.1
)

// candidate is a figure who may be the talker.
type candidate struct {
	figure.Figure
	// prior, from 0 to 1, is how likely the figure is to be a person at all.
	prior float64
	// belief is the chance that they hold the floor.
	belief float64
	// motion is the log odds of talking that the latest picture gave, and recent
	// that summed over the last frames.
	motion, recent float64
	faces          cca.Faces
	// spot is where they are in the room, if that has been asked in this frame.
	spot spot
}

// candidates follow which figure holds the floor, as a hidden Markov model.
type candidates struct{ all, spare []candidate }

// replace takes in the figures of a new picture, the likeliest first.
func (c *candidates) replace(figures []figure.Figure) {
	next := c.spare[:0]
	for _, seen := range figures {
		i := slices.IndexFunc(c.all, func(old candidate) bool { return old.ID == seen.ID })
		if i < 0 {
			i = slices.IndexFunc(c.all, func(old candidate) bool { return old.Head.IoU(seen.Head) > sameShot })
		}
		var known candidate
		if i >= 0 {
			known = c.all[i]
		}
		known.Figure = seen
		known.prior = 1 / (1 + math.Pow(evenStanding*figures[0].Likeness/seen.Likeness, 6))
		next = append(next, known)
	}
	c.all, c.spare = next, c.all
}

// pass lets the floor go, with the given chance, to each in proportion to weight.
func (c *candidates) pass(chance float64, weight func(*candidate) float64) {
	total := 0.0
	for i := range c.all {
		total += weight(&c.all[i])
	}
	for i := range c.all {
		c.all[i].belief += chance * (weight(&c.all[i])/total - c.all[i].belief)
	}
}

func byPrior(c *candidate) float64 { return c.prior }

func byRecent(c *candidate) float64 { return c.prior * math.Exp(c.recent) }

// observe takes in one cue's log likelihood for each. It reports whether the cue tells them apart.
func (c *candidates) observe(evidence func(*candidate) float64) {
	total := 0.0
	for i := range c.all {
		c.all[i].belief *= math.Exp(evidence(&c.all[i]))
		total += c.all[i].belief
	}
	for i := range c.all {
		c.all[i].belief /= max(total, math.SmallestNonzeroFloat64)
	}
}

// likeliest returns the one who most likely holds the floor, or nil if there is nobody.
func (c *candidates) likeliest() (best *candidate) {
	for i := range c.all {
		if best == nil || c.all[i].belief > best.belief {
			best = &c.all[i]
		}
	}
	return best
}
