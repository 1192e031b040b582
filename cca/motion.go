package cca

import (
	"talkerd/cca/flow"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/picture"
)

// Width and Height are the size of the maps of motion and heat.
const (
	Width  = change.Width / 2
	Height = change.Height / 2
)

// tick is the unit of time of velocity and acceleration, in seconds.
const tick = 0.1

// Motion is how each cell moves at the last picture but one. Distances are in
// 160ths of the picture's width and 90ths of its height, and time in tenths of a second.
type Motion struct {
	Velocity, Acceleration flow.Field
	// Speed and AccelerationNorm are their magnitudes.
	Speed, AccelerationNorm *picture.Map
}

func newMap() *picture.Map { return picture.NewMap(Width, Height) }

func newMotion() Motion {
	return Motion{flow.Field{X: newMap(), Y: newMap()}, flow.Field{X: newMap(), Y: newMap()}, newMap(), newMap()}
}

// set applies equation 1, vel = U⁺ and acl = U⁺ + U⁻, to pictures that are
// before and after seconds from the middle one. The two differ when a camera's rate is no multiple of ten.
func (m Motion) set(forward, backward flow.Field, before, after float64) {
	axis := func(velocity, acceleration, forward, backward *picture.Map) {
		vec.Scale(velocity.V, forward.V, float32(tick/after))
		copy(acceleration.V, velocity.V)
		vec.AddScaled(acceleration.V, backward.V, float32(tick/before))
	}
	axis(m.Velocity.X, m.Acceleration.X, forward.X, backward.X)
	axis(m.Velocity.Y, m.Acceleration.Y, forward.Y, backward.Y)
	magnitude(m.Speed, m.Velocity)
	magnitude(m.AccelerationNorm, m.Acceleration)
}

func magnitude(dst *picture.Map, f flow.Field) {
	vec.Mul(dst.V, f.X.V, f.X.V)
	vec.MulAdd(dst.V, f.Y.V, f.Y.V)
	vec.Sqrt(dst.V, dst.V)
}
