package framing

import (
	"math"

	"talkerd/cca"
	"talkerd/cca/change"
	"talkerd/picture"
)

var Debug func(id int, head picture.Box, x []float64)
var R = [20]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

// Movement is what the cue cca found between two pictures.
type Movement struct {
	Before, After *picture.Picture
	Motion        cca.Motion
	Heat          *picture.Map
	Trust         float64
}

func (f *Framer) activity(c *candidate, m Movement, hottest float64) float64 {
	head := c.Head
	body := head.Part(-0.9, 1.08, 1.9, 3.2)
	size := (head[2] - head[0]) * change.Width
	level := func(v, slight float64) float64 { return math.Log1p(v / slight) }
	vx, vy := m.Motion.Velocity.X.MeanIn(head), m.Motion.Velocity.Y.MeanIn(head)
	lips := 0.0
	if m.Motion.Speed.MeanIn(head) > 0 && c.standing > 0.3 {
		lips = f.lips.Measure(m.Before, m.After, head, float32(2*vx), float32(2*vy))
	}
	x := []float64{
		level(m.Motion.Jolt.MeanIn(head)/size, 0.003),
		level(m.Motion.Jolt.MeanIn(body)/size, 0.003),
		level(math.Abs(vx)/size, 0.01),
		level(lips, 0.07),
		min(m.Trust, 0.3) * level(m.Heat.SumIn(head.Part(-0.3, -0.2, 1.3, 1.3))/hottest, 0.05),
		math.Log(c.standing),
		level(math.Abs(m.Motion.Acceleration.Y.MeanIn(head))/size, 0.003),
		level(m.Motion.Speed.MeanIn(body)/size, 0.003),
		level(m.Motion.Speed.MeanIn(head)/size, 0.003),
		level(m.Heat.SumIn(head.Part(-0.3, -0.2, 1.3, 1.3))/hottest, 0.05),
		math.Log(size),
	}
	if Debug != nil {
		Debug(c.ID, head, x)
	}
	return 0.3*x[0] + 0.3*x[1] - 0.3*x[2] + x[3] + 2*x[4] + x[5]
}
