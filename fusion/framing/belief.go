package framing

import (
	"math"
	"slices"

	"talkerd/cca"
	"talkerd/fusion"
	"talkerd/internal/vision/figure"
)

const (
	// The chance that the floor passes to anyone: in a frame of speech, of a
	// pause and of silence, and when the diarizer hears a new voice.
	handover, pauseHandover, silentHandover, voiceHandover = 0.01, 0.1, 0.15, 0.3
	// supportKeep is how much of a figure's recent evidence stays with each
	// frame: about as long as it takes to notice a new voice.
	supportKeep = 0.85
	// A figure whose likeness is evenShare of the likeliest's is as likely a hand
	// or a shadow as a person. The odds go with that share to the power of shareSteepness.
	evenShare, shareSteepness = 0.5, 6
	// priorWeight is how much of that doubt each frame repeats, so that a busy hand cannot outvote it.
	priorWeight = 0.25
	// faintSupport is what is left of a cue that has had nothing to say for some seconds.
	faintSupport = 0.05
)

// The sources of evidence.
const (
	byMotion = iota
	byBlob
	byInformation
	byArray
	sources
)

var sourceCues = [sources]fusion.Cues{fusion.CCA, fusion.Eigenblob, fusion.MI, fusion.Array}

// evidence is the log likelihood that someone is the talker, by each source.
type evidence [sources]float64

// candidate is a figure who may be the talker.
type candidate struct {
	figure.Figure
	// prior is the chance that the figure is a person at all, and belief that they hold the floor.
	prior, belief float64
	// motion is the evidence of a picture that has not been counted yet.
	motion float64
	// weighed says that there is such a picture.
	weighed bool
	faces   cca.Faces
	// support is the evidence of the last frames.
	support evidence
	// spot is where they are in the room, in a frame that has a track.
	spot spot
}

// candidates are the states of the hidden Markov model.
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
		known.prior = 1 / (1 + math.Pow(evenShare*figures[0].Likeness/seen.Likeness, shareSteepness))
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

func byRecentMotion(c *candidate) float64 { return c.prior * math.Exp(c.support[byMotion]) }

// observe takes in a frame's evidence for each.
func (c *candidates) observe(judge func(*candidate) evidence) {
	total := 0.0
	for i := range c.all {
		one := &c.all[i]
		sum := 0.0
		for source, v := range judge(one) {
			sum += v
			one.support[source] = supportKeep*one.support[source] + v + tiny
		}
		one.belief *= math.Exp(sum) * math.Pow(one.prior, priorWeight)
		one.motion, one.weighed = 0, false
		total += one.belief
	}
	for i := range c.all {
		c.all[i].belief /= total
	}
}

// likeliest returns the one who most likely holds the floor, or nil if there is nobody.
func (c *candidates) likeliest(prior map[int]float64) (best *candidate) {
	posterior := func(c *candidate) float64 { return c.belief * math.Exp(prior[c.ID]) }
	for i := range c.all {
		if best == nil || posterior(&c.all[i]) > posterior(best) {
			best = &c.all[i]
		}
	}
	return best
}

// cuesFor returns the cues that have lately spoken for one, and no less than for the average person.
func (c *candidates) cuesFor(one *candidate) (cues fusion.Cues) {
	for source, cue := range sourceCues {
		lead := 0.0
		for i := range c.all {
			lead += c.all[i].prior * (one.support[source] - c.all[i].support[source])
		}
		if one.support[source] > faintSupport && lead >= 0 {
			cues |= cue
		}
	}
	return cues
}
