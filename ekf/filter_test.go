package ekf

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/tdoa"
)

func (f *filter) matrix() *mat.Dense {
	m := mat.NewDense(states, states, nil)
	for i, row := range f.cov {
		m.SetRow(i, row[:])
	}
	return m
}

func TestPathGradientsAgreeWithFiniteDifferences(t *testing.T) {
	s := newCalibration(geometry(t, wallPairs()))
	mouth, paths := r3.Vec{X: 1.3, Y: 3.1, Z: 1.2}, make([]path, 8)
	for m := range paths {
		inMouth := fd.Gradient(nil, func(x []float64) float64 {
			s.trace(paths, r3.Vec{X: x[0], Y: x[1], Z: x[2]})
			return paths[m].length
		}, []float64{mouth.X, mouth.Y, mouth.Z}, nil)
		inCalibration := fd.Gradient(nil, func(x []float64) float64 {
			s.mean = mat.NewVecDense(len(x), x)
			s.trace(paths, mouth)
			return paths[m].length
		}, make([]float64, s.mean.Len()), nil)

		s.mean = mat.NewVecDense(len(inCalibration), nil)
		s.trace(paths, mouth)
		if away := paths[m].away; !floats.EqualApprox(inMouth, []float64{away.X, away.Y, away.Z}, 1e-6) {
			t.Errorf("microphone %d: the gradient in the mouth is %v, not %v", m, away, inMouth)
		}
		got := make([]float64, len(inCalibration))
		unknowns, slopes := s.gradient(paths, m)
		for i, unknown := range unknowns {
			got[unknown] = slopes[i]
		}
		if !floats.EqualApprox(got, inCalibration, 1e-6) {
			t.Errorf("microphone %d: the gradient in the calibration is %v, not %v", m, got, inCalibration)
		}
	}
}

func TestPredictionIsTheTextbooks(t *testing.T) {
	const dt = 0.1
	f := newFilter(r3.Vec{X: 1, Y: 2, Z: 1.5}, r3.Vec{X: 0.1, Y: 0.2, Z: 0.3})
	f.mean[stateVX], f.mean[stateVY] = 0.6, -0.8
	f.observe(r3.Vec{X: 0.6, Y: 0.8}, 0, 0.01)

	fade, wander := math.Exp(-dt/velocityMemory), walkingNoise*walkingNoise*dt
	const drift = positionNoise * positionNoise * dt
	step := mat.NewDense(states, states, []float64{1, 0, 0, dt, 0, 0, 1, 0, 0, dt, 0, 0, 1, 0, 0, 0, 0, 0, fade, 0, 0, 0, 0, 0, fade})
	var mean mat.VecDense
	var cov mat.Dense
	mean.MulVec(step, mat.NewVecDense(states, f.mean[:]))
	cov.Add(f.matrix(), mat.NewDiagDense(states, []float64{0, 0, 0, wander, wander}))
	cov.Product(step, mat.DenseCopyOf(&cov), step.T())
	cov.Add(&cov, mat.NewDiagDense(states, []float64{drift, drift, drift, 0, 0}))

	f.predict(dt, false)
	if !floats.EqualApprox(f.mean[:], mean.RawVector().Data, 1e-12) || !mat.EqualApprox(f.matrix(), &cov, 1e-12) {
		t.Errorf("got %v and\n%.4f\nnot %v and\n%.4f", f.mean, mat.Formatted(f.matrix()), mean.RawVector().Data, mat.Formatted(&cov))
	}
}

// With an exact calibration, taking the pairs one at a time is the batch EKF update, whose Jacobian is found here by finite differences.
func TestTheUpdateIsTheBatchUpdate(t *testing.T) {
	positions := wallPairs()
	g := geometry(t, positions)
	pairs, s := tdoa.Pairs(g), newCalibration(g)
	fitter := newFitter(g, pairs)
	s.cov.Zero()
	fitter.slop = 0
	delays := func(dst, x []float64) {
		mouth := r3.Vec{X: x[stateX], Y: x[stateY], Z: x[stateZ]}
		for p, pair := range pairs {
			dst[p] = (r3.Norm(r3.Sub(mouth, positions[pair.A])) - r3.Norm(r3.Sub(mouth, positions[pair.B]))) / tdoa.MetresPerSample
		}
	}
	prior := newFilter(r3.Vec{X: 2, Y: 3, Z: 1.4}, r3.Vec{X: 0.05, Y: 0.05, Z: 0.1})
	prior.predict(0.1, false)
	n := len(pairs)
	measured, expected, variances, jacobian := make([]float64, n), make([]float64, n), make([]float64, n), mat.NewDense(n, states, nil)
	delays(measured, []float64{2.03, 2.96, 1.3})
	delays(expected, prior.mean[:])
	fd.Jacobian(jacobian, delays, prior.mean[:], &fd.JacobianSettings{Formula: fd.Central})
	var matches []match
	for p := range pairs {
		matches = append(matches, match{p, tdoa.Peak{Delay: measured[p], Height: float64(2 + p%5)}})
		variances[p] = noise(matches[p].Height)
	}

	var innovation, inverse, gain, cov mat.Dense
	var mean mat.VecDense
	innovation.Product(jacobian, prior.matrix(), jacobian.T())
	innovation.Add(&innovation, mat.NewDiagDense(n, variances))
	if err := inverse.Inverse(&innovation); err != nil {
		t.Fatal(err)
	}
	gain.Product(prior.matrix(), jacobian.T(), &inverse)
	mean.MulVec(&gain, mat.NewVecDense(n, floats.SubTo(make([]float64, n), measured, expected)))
	mean.AddVec(&mean, mat.NewVecDense(states, prior.mean[:]))
	cov.Product(&gain, jacobian, prior.matrix())
	cov.Sub(prior.matrix(), &cov)

	got := fitter.replay(&prior, s, matches)
	if !floats.EqualApprox(got.mean[:], mean.RawVector().Data, 1e-6) || !mat.EqualApprox(got.matrix(), &cov, 1e-8) {
		t.Errorf("got %v and\n%.6f\nnot %v and\n%.6f", got.mean, mat.Formatted(got.matrix()), mean.RawVector().Data, mat.Formatted(&cov))
	}
}
