package cca

import (
	"image"
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// heatThreshold is the share of the hottest part's heat below which a part is cold.
	heatThreshold = 0.25
	// The heat is smoothed over heatSigma cells, and keeps heatKeep of the last frame's.
	heatSigma, heatKeep = 1.0, 0.6
	// othersHeat is what the filter by identity leaves of the heat that is not on the speaker.
	othersHeat = 0.25
)

// Talker is what the other cues know of where the talker is.
type Talker struct {
	// Head and Body are empty if that is nothing.
	Head, Body picture.Box
	// Identified says that they are a known speaker.
	Identified bool
}

// Heat returns how much the motion at each place has lately added to the
// correlation with the sound. It is valid until the next picture.
func (c *Correlator) Heat() *picture.Map { return c.heat }

// Heatmap returns the paper's fused map, from 0 to 1: the mean of the heat and of
// the talker's segment, filtered by identity. The heat counts as far as it is trusted. The next call overwrites it.
func (c *Correlator) Heatmap(talker Talker) *picture.Map {
	fused := c.fused
	vec.Scale(fused.V, c.heat.V, float32(c.Trust())/2/(vec.Max(c.heat.V)+tiny))
	if talker.Body.Area() == 0 {
		return fused
	}
	clear(c.painted.V)
	if talker.Identified {
		c.painted.Fill(talker.Body, 1-othersHeat)
		vec.Affine(c.painted.V, c.painted.V, 1, othersHeat)
		vec.Mul(fused.V, fused.V, c.painted.V)
		clear(c.painted.V)
	}
	c.paintSegment(talker)
	c.blur.Apply(c.painted, c.painted)
	vec.AddScaled(fused.V, c.painted.V, 0.5)
	return fused
}

// paintSegment paints the head, and as much as lies on the body of the part that moves nearest to its middle.
func (c *Correlator) paintSegment(talker Talker) {
	head, body := c.painted.Within(talker.Head), c.painted.Within(talker.Body)
	part, nearest := int32(-1), math.MaxInt
	for i, cell := range c.parts.cells {
		at := cellPoint(cell)
		if off := at.Mul(2).Sub(head.Min).Sub(head.Max); at.In(body) && off.X*off.X+off.Y*off.Y < nearest {
			part, nearest = c.parts.owners[i], off.X*off.X+off.Y*off.Y
		}
	}
	c.painted.Fill(talker.Head, 1)
	for i, cell := range c.parts.cells {
		if c.parts.owners[i] == part && cellPoint(cell).In(body) {
			c.painted.V[cell] = 1
		}
	}
}

func cellPoint(cell int32) image.Point { return image.Pt(int(cell)%Width, int(cell)/Width) }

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
