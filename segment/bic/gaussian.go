package bic

import (
	"math"

	"talkerd/internal/vec"
	"talkerd/segment/pca"
)

// Gaussian predicts a source's next vectors.
type Gaussian struct {
	unmix  [][]float32 // rows of the inverse of the covariance's Cholesky factor
	centre []float32   // the mean, unmixed
	height float32     // log density at the mean, over that of the whole stream at its own
}

// Fit returns the Gaussian of the source that gave s, with its shrunk
// covariance widened by the uncertainty of its mean.
func (m *Model) Fit(s Stats) Gaussian {
	var p posterior
	p.set(m, s, nil)
	precision := (m.Shrink + p.count) / (1 + 1/(p.count+m.Centre))
	logDeterminant := p.factorise(m.Dims) - float64(m.Dims)*math.Log(precision)
	g := Gaussian{unmix: make([][]float32, m.Dims), centre: make([]float32, m.Dims), height: float32(-logDeterminant / 2)}
	for i := range g.unmix {
		factor, row := p.scatter[i*(i+1)/2:], make([]float32, i+1)
		row[i] = float32(math.Sqrt(precision))
		for j := range i {
			vec.AddScaled(row, g.unmix[j], float32(-factor[j]))
		}
		vec.Scale(row, row, float32(factor[i]))
		g.unmix[i] = row
		for j, weight := range row {
			g.centre[i] += weight * float32(p.mean[j])
		}
	}
	return g
}

// Score sets dst[i] to the log density of vector i of x under g, over its density
// in the whole stream, the standard normal. work is as long as dst.
func (g Gaussian) Score(dst, work []float32, x pca.Samples) {
	clear(dst)
	for i, row := range g.unmix {
		vec.Affine(work, x[0], row[0], -g.centre[i])
		for j := 1; j < len(row); j++ {
			vec.AddScaled(work, x[j], row[j])
		}
		vec.MulAdd(dst, work, work)
	}
	vec.Scale(dst, dst, -1)
	for _, column := range x[:len(g.unmix)] {
		vec.MulAdd(dst, column, column)
	}
	vec.Affine(dst, dst, 0.5, g.height)
}
