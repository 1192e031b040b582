package resect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

// Standard deviations before anything is heard, in metres and radians.
const (
	// That of a part's place when it is right, measured loosely, or moved; and of its height when moved.
	trueShift, looseShift, farShift, farLift = 0.01, 0.04, 0.4, 0.15
	// That of a part's yaw when it is right, and the one that has the density of any yaw at all.
	trueYaw, anyYaw = 0.02, 2.5
	// That of the mouth over a spot, and of its height; and the same of a mouth that was somewhere else.
	mouthShift, mouthLift, strayShift, strayLift = 0.06, 0.1, 1.5, 0.3
	// anyClock leaves a spot's arbitrary moment free.
	anyClock = 10
	// That of the fraction by which a spot's paths are stretched. Across a room this is the speed of sound
	// (6 °C). On a board, echoes off the floor and ceiling blend in, with the talker's bearing but not their elevation.
	roomStretch, boardStretch = 0.01, 0.15
)

const (
	// The scale of errors in a path, in metres, on a board and between microphones placed by hand round a room.
	boardNoise, roomNoise = 0.002, 0.004
	// A fit starts out tolerating errors of a share of the array's span, and halves that at each step down to
	// the noise. Starting wide finds what is far from the guess; starting narrow is not drawn aside by echoes.
	wide, narrow = 0.08, 0.01
	// finalSteps is the number of Gauss-Newton steps after that.
	finalSteps = 4
	// clockWitnesses is the most microphones whose paths are tried as a spot's clock.
	clockWitnesses = 8
)

// The unknowns of a part, and those of a spot, start with a shift on each axis. These are the indices of the rest.
const (
	axes, yaw, perPart      = 3, 3, 4
	clock, stretch, perSpot = 3, 4, 5
)

// problem is an array and what it heard.
type problem struct {
	*layout
	spots []Spot
}

// fit is a hypothesis with the most probable size of each slip.
type fit struct {
	hypothesis
	x []float64
	// misfit is the negative logarithm of the density at x, and cost that of the hypothesis's posterior.
	misfit, cost float64
}

func (p *problem) noise() float64 {
	if p.ranging {
		return roomNoise
	}
	return boardNoise
}

func (p *problem) unknowns() int       { return p.spotAt(len(p.spots)) }
func (p *problem) spotAt(spot int) int { return perPart*len(p.parts) + perSpot*spot }

func shift(x []float64, at int) r3.Vec { return r3.Vec{X: x[at], Y: x[at+1], Z: x[at+2]} }

func (p *problem) mouth(x []float64, spot int) r3.Vec {
	return r3.Add(p.spots[spot].Mouth, shift(x, p.spotAt(spot)))
}

// swing mirrors an arm in the x axis if asked to, and turns it about the vertical.
func swing(arm r3.Vec, mirrored bool, angle float64) r3.Vec {
	if mirrored {
		arm.Y = -arm.Y
	}
	flat := r2.Rotate(r2.Vec{X: arm.X, Y: arm.Y}, angle, r2.Vec{})
	return r3.Vec{X: flat.X, Y: flat.Y, Z: arm.Z}
}

// posed is where a stated place really is, with its arms from the centres of the array and of its mount.
type posed struct{ position, arm, mountArm r3.Vec }

func (p *problem) pose(s hypothesis, x []float64) []posed {
	poses := make([]posed, len(p.places))
	for i, place := range p.places {
		mount := p.mount[i]
		var own, ownShift r3.Vec
		if mount != whole {
			own = swing(r3.Sub(place, p.centres[mount]), s.mirrored.has(mount), 0)
			own = swing(swing(own, s.mirrored.has(whole), x[yaw]), false, x[perPart*mount+yaw])
			place, ownShift = p.centres[mount], shift(x, perPart*mount)
		}
		arm := r3.Add(swing(r3.Sub(place, p.centres[whole]), s.mirrored.has(whole), x[yaw]), own)
		poses[i] = posed{r3.Add(r3.Add(p.centres[whole], arm), r3.Add(shift(x, whole), ownShift)), arm, own}
	}
	return poses
}

// priors returns the standard deviation of each unknown.
func (p *problem) priors(s hypothesis) []float64 {
	var sigmas []float64
	for part := range p.parts {
		own := [perPart]float64{trueShift, trueShift, trueShift, trueYaw}
		if s.moved.has(part) {
			own = [perPart]float64{farShift, farShift, farLift, trueYaw}
		} else if s.loose && part != whole {
			own = [perPart]float64{looseShift, looseShift, looseShift, trueYaw}
		}
		if s.turned.has(part) {
			own[yaw] = anyYaw
		}
		sigmas = append(sigmas, own[:]...)
	}
	stretched := boardStretch
	if p.ranging {
		stretched = roomStretch
	}
	for spot := range p.spots {
		across, up := mouthShift, mouthLift
		if s.strays.has(spot) {
			across, up = strayShift, strayLift
		}
		sigmas = append(sigmas, across, across, up, anyClock, stretched)
	}
	return sigmas
}

// slope is a path's derivative by one unknown.
type slope struct {
	unknown int
	value   float64
}

// trace calls visit with each microphone's paths from each spot, the length that x expects of them, and its derivatives.
func (p *problem) trace(s hypothesis, x []float64, visit func(spot int, paths Paths, expected float64, slopes []slope)) {
	poses := p.pose(s, x)
	var slopes []slope
	for spot, heard := range p.spots {
		at, mouth := p.spotAt(spot), p.mouth(x, spot)
		for m, paths := range heard.Paths {
			if len(paths) == 0 {
				continue
			}
			pose := poses[s.place[m]]
			ray := r3.Sub(pose.position, mouth)
			length := max(r3.Norm(ray), boardNoise)
			u := r3.Scale((1+x[at+stretch])/length, ray)
			slopes = append(slopes[:0], slope{0, u.X}, slope{1, u.Y}, slope{2, u.Z}, slope{yaw, r3.Cross(pose.arm, u).Z})
			if own := perPart * p.mount[s.place[m]]; own != whole {
				slopes = append(slopes, slope{own, u.X}, slope{own + 1, u.Y}, slope{own + 2, u.Z}, slope{own + yaw, r3.Cross(pose.mountArm, u).Z})
			}
			slopes = append(slopes, slope{at, -u.X}, slope{at + 1, -u.Y}, slope{at + 2, -u.Z}, slope{at + clock, 1}, slope{at + stretch, length})
			visit(spot, paths, length*(1+x[at+stretch])+x[at+clock], slopes)
		}
	}
}

// setClocks gives each spot the clock that suits its paths best. It tries those at which
// one of a microphone's two strongest paths fits exactly, since either may be an echo.
func (p *problem) setClocks(s hypothesis, x []float64, scale float64) {
	type sighting struct {
		paths    Paths
		expected float64
	}
	sightings := make([][]sighting, len(p.spots))
	p.trace(s, x, func(spot int, paths Paths, expected float64, _ []slope) {
		sightings[spot] = append(sightings[spot], sighting{paths, expected})
	})
	for spot, all := range sightings {
		best, least := 0.0, math.Inf(1)
		for _, trusted := range all[:min(len(all), clockWitnesses)] {
			for _, path := range trusted.paths[:min(len(trusted.paths), 2)] {
				trial, sum := path.Length-trusted.expected, 0.0
				for _, other := range all {
					_, surprise := other.paths.match(other.expected+trial, scale)
					sum += surprise
				}
				if sum < least {
					best, least = trial, sum
				}
			}
		}
		x[p.spotAt(spot)+clock] += best
	}
}

// fit finds a hypothesis's unknowns from a first guess, by reweighted Gauss-Newton
// steps, and weighs the hypothesis by Laplace's approximation (MacKay 1992).
func (p *problem) fit(s hypothesis, guess []float64, tolerance float64) *fit {
	f, sigmas, n := &fit{hypothesis: s, x: slices.Clone(guess)}, p.priors(s), len(guess)
	// The unknowns are counted in their prior's deviations here, so the prior's curvature is the identity.
	curvature, gradient := make([]float64, n*n), make([]float64, n)
	var factor mat.Cholesky
	var step mat.VecDense
	for scale, left := max(tolerance*p.span, p.noise()), finalSteps; ; scale = max(scale/2, p.noise()) {
		if left == finalSteps {
			p.setClocks(s, f.x, scale)
		}
		clear(curvature)
		f.misfit = 0
		for i, sigma := range sigmas {
			curvature[i*n+i], gradient[i] = 1, -f.x[i]/sigma
			f.misfit += gradient[i] * gradient[i] / 2
		}
		p.trace(s, f.x, func(_ int, paths Paths, expected float64, slopes []slope) {
			residual, surprise := paths.match(expected, scale)
			f.misfit += surprise
			weight := (freedom + 1) / (freedom*scale*scale + residual*residual)
			for i, a := range slopes {
				pull := weight * a.value * sigmas[a.unknown]
				gradient[a.unknown] += pull * residual
				for _, b := range slopes[i:] {
					curvature[a.unknown*n+b.unknown] += pull * b.value * sigmas[b.unknown]
				}
			}
		})
		if !factor.Factorize(mat.NewSymDense(n, curvature)) || factor.SolveVecTo(&step, mat.NewVecDense(n, gradient)) != nil {
			f.cost = math.Inf(1)
			return f
		}
		if left == 0 {
			f.cost = f.misfit + factor.LogDet()/2 + s.cost(len(p.places))
			if !p.ranging && s.moved.has(whole) {
				f.cost += boardCost
			}
			return f
		}
		if scale == p.noise() {
			left--
		}
		for i, sigma := range sigmas {
			f.x[i] += sigma * step.AtVec(i)
		}
	}
}
