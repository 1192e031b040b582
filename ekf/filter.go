package ekf

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/human"
)

// A filter's state is the mouth's position and its velocity over the floor.
const (
	stateX = iota
	stateY
	stateZ
	stateVX
	stateVY
	states
)

// Process noise, as the standard deviation that builds up in a second.
const (
	// walkingNoise and stillNoise are that of the velocity of a moving and a still talker, in metres a second.
	walkingNoise, stillNoise = 0.6, 0.15
	// positionNoise is that of a mouth's position apart from its velocity, in metres.
	positionNoise = 0.03
	// velocityMemory is the time constant, in seconds, with which a velocity fades unobserved.
	velocityMemory = 3.0
)

// filter is one talker's extended Kalman filter. fitter makes its measurement update.
type filter struct {
	mean [states]float64
	cov  [states][states]float64
}

// newFilter returns the belief in a talker near position, within spread along each axis.
func newFilter(position, spread r3.Vec) filter {
	f := filter{mean: [states]float64{position.X, position.Y, position.Z}}
	for i, sigma := range [states]float64{spread.X, spread.Y, spread.Z, human.SlowestWalk, human.SlowestWalk} {
		f.cov[i][i] = sigma * sigma
	}
	return f
}

func (f *filter) position() r3.Vec {
	return r3.Vec{X: f.mean[stateX], Y: f.mean[stateY], Z: f.mean[stateZ]}
}

func (f *filter) speed() float64 { return math.Hypot(f.mean[stateVX], f.mean[stateVY]) }

// predict moves the belief dt seconds on, at a velocity that fades.
func (f *filter) predict(dt float64, still bool) {
	wander, fade := walkingNoise, math.Exp(-dt/velocityMemory)
	if still {
		wander = stillNoise
	}
	for _, axis := range [][2]int{{stateX, stateVX}, {stateY, stateVY}} {
		p, v := axis[0], axis[1]
		f.cov[v][v] += wander * wander * dt
		f.mean[p] += dt * f.mean[v]
		f.mean[v] *= fade
		for i := range states {
			f.cov[p][i] += dt * f.cov[v][i]
			f.cov[v][i] *= fade
		}
		for i := range states {
			f.cov[i][p] += dt * f.cov[i][v]
			f.cov[i][v] *= fade
		}
	}
	for _, p := range []int{stateX, stateY, stateZ} {
		f.cov[p][p] += positionNoise * positionNoise * dt
	}
}

// widen adds a share of another belief's covariance of the position.
func (f *filter) widen(other *filter, share float64) {
	for i := range stateZ + 1 {
		for j := range stateZ + 1 {
			f.cov[i][j] += share * other.cov[i][j]
		}
	}
}

// observe is the Kalman update for a measurement of the position along a
// direction, which exceeds the belief by miss and has that variance.
func (f *filter) observe(direction r3.Vec, miss, variance float64) {
	var shared [states]float64
	for i := range states {
		shared[i] = f.along(i, direction)
	}
	total := variance + f.variance(direction)
	for i := range states {
		f.mean[i] += shared[i] * miss / total
		for j := range states {
			f.cov[i][j] -= shared[i] * shared[j] / total
		}
	}
}

// along returns the covariance of state i with the position along a direction.
func (f *filter) along(i int, direction r3.Vec) float64 {
	return f.cov[i][stateX]*direction.X + f.cov[i][stateY]*direction.Y + f.cov[i][stateZ]*direction.Z
}

// variance returns that of the position along a direction.
func (f *filter) variance(d r3.Vec) float64 {
	return f.along(stateX, d)*d.X + f.along(stateY, d)*d.Y + f.along(stateZ, d)*d.Z
}
