// Package cca finds what moves with the sound, after D'Arca, Robertson and
// Hopgood (2014), section 2. Pictures and MFCCs go in; a heatmap comes out.
//
// Optical flow gives velocity and acceleration (equation 1). QuickShift segments
// what moves by colour and motion, and K-means joins the segments into parts
// that last across frames. Canonical correlation of the top parts' motion with
// the MFCCs and their deltas, over a sliding window, gives each part a weight.
//
// The paper's clips have one talker, and it thresholds the weights. A window
// holds several, so here a part is as hot as its share of the correlation over
// the last second. That is measured on frames which the weights have not seen,
// so chance correlations cancel, and the total says how far the heat can be trusted.
package cca

import (
	"image"
	"math"

	"talkerd/cca/change"
	"talkerd/cca/flow"
	"talkerd/internal/vec"
	"talkerd/picture"
)

const (
	// analyseEvery is how many frames one set of weights serves.
	analyseEvery = 5
	// Pictures closer than shortestGap seconds are repeats. Across more than longestGap, flow cannot follow a person.
	shortestGap, longestGap = 0.01, 0.6
	// With each frame a part keeps shareKeep of its share, about a second's worth, and the correlation trustKeep, about twenty.
	shareKeep, trustKeep = 0.88, 0.995
	// doubt is added to the energy of each variate, so that the first few frames prove little.
	doubt = 5
	// tiny keeps decaying values out of the slow subnormal range, and quotients finite.
	tiny = 1e-6
	// heatThreshold is the share of the hottest part's heat below which a part is cold.
	heatThreshold = 0.25
	// The heat is smoothed over heatSigma cells, and keeps heatKeep of the last frame's.
	heatSigma, heatKeep = 1.0, 0.6
)

// Correlator follows a room's sound and pictures.
type Correlator struct {
	sound  sound
	flow   *flow.Estimator
	motion Motion
	parts  *parts
	window window
	synchrony synchrony

	middle *picture.Picture
	before float64 // time of the picture before middle
	shares [partCount]float32
	Now [partCount]float32 //DBG
	// product, video and audio are the running moments of the two variates.
	product, video, audio float32

	heat, painted *picture.Map
	blur          *picture.Blur
}

// NewCorrelator returns a Correlator that has heard and seen nothing.
func NewCorrelator() *Correlator {
	return &Correlator{
		flow: flow.NewEstimator(change.Width, change.Height), motion: newMotion(), parts: newParts(),
		heat: newMap(), painted: newMap(), blur: picture.NewBlur(Width, Height, heatSigma),
	}
}

// Hear takes in the next hop's MFCCs, c0 first. The hops so far are the clock that pictures are timed by.
func (c *Correlator) Hear(mfcc []float32) { c.sound.add(mfcc) }

// See takes in the next picture, and reports whether that gave new Motion and Heat.
func (c *Correlator) See(view *change.View) bool {
	middle, before := c.middle, c.before
	if middle != nil && math.Abs(view.T-middle.T) < shortestGap {
		return false
	}
	if middle == nil || view.Fault != "" || view.T < middle.T || view.T > middle.T+longestGap {
		c.flow.Reset()
		clear(c.shares[:])
		clear(c.heat.V)
		c.parts.cells = nil
	} else {
		c.before = middle.T
	}
	c.middle = view.Picture
	if view.Fault != "" || !c.flow.Push(view.Luma, view.Change) {
		return false
	}
	c.motion.set(c.flow.Forward, c.flow.Backward, middle.T-before, view.T-middle.T)
	motion, moved := c.parts.divide(middle, c.flow.Middle(), c.motion, c.flow.Moving)
	if moved >= 0 {
		c.window.forget(moved)
		c.shares[moved] = 0
	}
	c.window.add(frame{motion, middle.T, view.T})
	c.correlate()
	c.paint()
	return true
}

// Motion returns the latest motion. It is valid until the next picture.
func (c *Correlator) Motion() Motion { return c.motion }

// Heat returns how much the motion at each place has lately added to the
// correlation with the sound. It is valid until the next picture.
func (c *Correlator) Heat() *picture.Map { return c.heat }

// PaintSegment sets to value the cells of dst, a map of Width by Height, that
// belong to the part which moves nearest to the middle of place. It reports whether any moves there.
func (c *Correlator) PaintSegment(dst *picture.Map, place picture.Box, value float32) bool {
	within, part, nearest := dst.Within(place), int32(-1), math.MaxInt
	for i, cell := range c.parts.cells {
		at := image.Pt(int(cell)%Width, int(cell)/Width)
		if off := at.Mul(2).Sub(within.Min).Sub(within.Max); at.In(within) && off.X*off.X+off.Y*off.Y < nearest {
			part, nearest = c.parts.owners[i], off.X*off.X+off.Y*off.Y
		}
	}
	for i, cell := range c.parts.cells {
		if c.parts.owners[i] == part {
			dst.V[cell] = value
		}
	}
	return part >= 0
}

// Trust returns the correlation of the two variates on frames new to them, from 0 to 1.
func (c *Correlator) Trust() float64 {
	return max(float64(c.product)/math.Sqrt(float64((c.video+doubt)*(c.audio+doubt))), 0)
}

// newestHeard returns the newest frame whose sound is in, or nil, and how many frames old it is.
func (c *Correlator) newestHeard() (f *frame, age int) {
	for f = c.window.back(0); f != nil && !c.sound.covers(f.to-c.Lag()); f = c.window.back(age) {
		age++
	}
	return f, age
}

// correlate scores the newest frame whose sound is in, and then learns from it.
func (c *Correlator) correlate() {
	f, age := c.newestHeard()
	lag := c.Lag()
	if f == nil {
		return
	}
	terms, audio := c.window.variates(f, &c.sound, lag)
	vec.Scale(c.Now[:], terms[:], audio) //DBG
	vec.Affine(c.shares[:], c.shares[:], shareKeep, tiny)
	vec.AddScaled(c.shares[:], terms[:], (1-shareKeep)*audio)
	video := vec.Sum(terms[:])
	c.product = trustKeep*c.product + video*audio + tiny
	c.video = trustKeep*c.video + video*video + tiny
	c.audio = trustKeep*c.audio + audio*audio + tiny
	if c.window.added%analyseEvery == 0 {
		c.window.analyse(&c.sound, lag, age)
	}
}

// paint thresholds the parts' shares, lays them over the parts' cells and smooths them in space and time.
func (c *Correlator) paint() {
	clear(c.painted.V)
	least := heatThreshold * max(vec.Max(c.shares[:]), 0)
	for i, cell := range c.parts.cells {
		if share := c.shares[c.parts.owners[i]]; share > least {
			c.painted.V[cell] = share
		}
	}
	c.blur.Apply(c.painted, c.painted)
	vec.Affine(c.heat.V, c.heat.V, heatKeep, tiny*tiny)
	vec.AddScaled(c.heat.V, c.painted.V, 1-heatKeep)
}
