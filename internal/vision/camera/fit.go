package camera

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// unknowns are a turn, a shift and the logarithm of the focal length.
	unknowns = 7
	// A flat set of landmarks seen square-on cannot tell focal length from
	// distance. The fit then leans to usualFocal (a field of view of 80
	// degrees): being a factor of e from it costs as much as a miss of focalPull picture widths.
	usualFocal, focalPull = 0.6, 0.002
	// refined is how many of the most promising starts are polished.
	refined = 12
	// maxSteps bounds the Levenberg-Marquardt search, which usually needs about ten.
	maxSteps = 60
)

// fit returns the camera that shows the landmarks nearest to their marks. It
// starts from a coarse grid of directions and lenses, which serves flat and
// raised landmarks alike, where each closed form serves only one.
func fit(landmarks []Landmark, aspect float64) Model {
	type candidate struct {
		model Model
		cost  float64
	}
	byCost := func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }
	var candidates []candidate
	for _, start := range starts(aspect) {
		start = placed(start, landmarks)
		candidates = append(candidates, candidate{start, cost(start, landmarks)})
	}
	slices.SortStableFunc(candidates, byCost)
	candidates = candidates[:refined]
	for i := range candidates {
		candidates[i].model, candidates[i].cost = refine(candidates[i].model, landmarks)
	}
	return slices.MinFunc(candidates, byCost).model
}

// starts returns cameras that face every way, upright and upside down, with long to wide lenses.
func starts(aspect float64) []Model {
	var models []Model
	for azimuth := 0.0; azimuth < 360; azimuth += 20 {
		sin, cos := math.Sincos(azimuth * math.Pi / 180)
		for _, slope := range []float64{0.4, -0.1, -0.4, -1, -4} {
			for _, focal := range []float64{0.35, 0.7, 1.6} {
				model := facing(r3.Vec{X: cos, Y: sin, Z: slope}, focal)
				model.Aspect = aspect
				models = append(models, model, model.turned(r3.Scale(math.Pi, model.Forward)))
			}
		}
	}
	return models
}

// placed returns m moved to the point nearest to the rays drawn back from the landmarks.
func placed(m Model, landmarks []Landmark) Model {
	normal, target := mat.NewSymDense(3, nil), mat.NewVecDense(3, nil)
	for _, landmark := range landmarks {
		ray := m.Ray(landmark.Image)
		normal.SymRankOne(normal, -1, column(ray))
		target.AddVec(target, column(r3.Sub(landmark.Position, r3.Scale(r3.Dot(ray, landmark.Position), ray))))
	}
	if at, ok := solve(normal, float64(len(landmarks)), target); ok {
		m.Position = r3.Vec{X: at[0], Y: at[1], Z: at[2]}
	}
	return m
}

// refine moves m downhill by Levenberg-Marquardt, and returns it with its cost.
func refine(m Model, landmarks []Landmark) (Model, float64) {
	errs := make([]float64, 2*len(landmarks)+1)
	jacobian := mat.NewDense(len(errs), unknowns, nil)
	best, damping := cost(m, landmarks), 1e-3
	for range maxSteps {
		residuals(errs, m, landmarks)
		fd.Jacobian(jacobian, func(dst, step []float64) { residuals(dst, m.stepped(step), landmarks) },
			make([]float64, unknowns), &fd.JacobianSettings{OriginValue: errs})
		var normal mat.SymDense
		var downhill mat.VecDense
		normal.SymOuterK(1, jacobian.T())
		downhill.MulVec(jacobian.T(), mat.NewVecDense(len(errs), errs))
		downhill.ScaleVec(-1, &downhill)
		step, ok := solve(&normal, damping, &downhill)
		if !ok || floats.Norm(step, 2) < 1e-6 {
			break
		}
		next := m.stepped(step)
		if c := cost(next, landmarks); c < best {
			m, best, damping = next, c, damping/5
		} else {
			damping *= 8
		}
	}
	return m, best
}

// solve returns x such that (a + diagonal·I) x = b. It overwrites a.
func solve(a *mat.SymDense, diagonal float64, b *mat.VecDense) (x []float64, ok bool) {
	for i := range b.Len() {
		a.SetSym(i, i, a.At(i, i)+diagonal)
	}
	var solution mat.VecDense
	if err := solution.SolveVec(a, b); err != nil {
		return nil, false
	}
	return solution.RawVector().Data, true
}

func column(v r3.Vec) *mat.VecDense { return mat.NewVecDense(3, []float64{v.X, v.Y, v.Z}) }

// miss returns the offset from a landmark's mark to where m shows it, in picture widths.
func miss(m Model, landmark Landmark) r2.Vec {
	at, _ := m.Project(landmark.Position)
	return r2.Vec{X: at.X - landmark.Image.X, Y: (at.Y - landmark.Image.Y) / m.Aspect}
}

func residuals(dst []float64, m Model, landmarks []Landmark) {
	for i, landmark := range landmarks {
		offset := miss(m, landmark)
		dst[2*i], dst[2*i+1] = offset.X, offset.Y
	}
	dst[len(dst)-1] = focalPull * math.Log(m.Focal/usualFocal)
}

func cost(m Model, landmarks []Landmark) float64 {
	errs := make([]float64, 2*len(landmarks)+1)
	residuals(errs, m, landmarks)
	return floats.Dot(errs, errs)
}

// stepped returns m changed by one value for each of the unknowns.
func (m Model) stepped(step []float64) Model {
	m = m.turned(r3.Vec{X: step[0], Y: step[1], Z: step[2]})
	m.Position = r3.Add(m.Position, r3.Vec{X: step[3], Y: step[4], Z: step[5]})
	m.Focal *= math.Exp(step[6])
	return m
}

// turned returns m rotated about axis by the axis's length in radians.
func (m Model) turned(axis r3.Vec) Model {
	rotation := r3.NewRotation(r3.Norm(axis), axis)
	m.Right, m.Down, m.Forward = rotation.Rotate(m.Right), rotation.Rotate(m.Down), rotation.Rotate(m.Forward)
	return m
}
