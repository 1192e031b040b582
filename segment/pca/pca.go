// Package pca finds the principal components of feature vectors and projects
// vectors on them. Each projection is scaled to unit variance, which puts sound
// and pictures on one scale, as equation 1 of Vajaria, Sarkar and Kasturi (2008) means to.
package pca

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"talkerd/internal/dsp/vec"
)

// powerSteps is how often the subspace is multiplied by the covariance. It starts
// from samples, which lie in the leading components already, so few steps do.
const powerSteps = 2

// Samples holds vectors by column: Samples[d][i] is dimension d of vector i.
type Samples [][]float32

// NewSamples returns n vectors of dims dimensions, all zero.
func NewSamples(dims, n int) Samples {
	s, storage := make(Samples, dims), make([]float32, dims*n)
	for d := range s {
		s[d] = storage[d*n:][:n:n]
	}
	return s
}

// Set makes v vector i.
func (s Samples) Set(i int, v []float32) {
	for d, column := range s {
		column[i] = v[d]
	}
}

// Basis is a set of principal components, the largest first.
type Basis struct {
	// Axes are orthonormal; those beyond the rank of the data are zero.
	Axes [][]float32
	// Spread is the standard deviation along each axis.
	Spread []float32

	centre []float32 // the mean along each axis
}

// Fit returns the first k principal components of rows, which must not be
// empty. It adds noise to each variance, so that an axis along which nothing
// varies is not blown up.
func Fit(rows [][]float32, k int, noise float64) *Basis {
	dims := len(rows[0])
	mean := make([]float32, dims)
	for _, row := range rows {
		vec.AddScaled(mean, row, 1/float32(len(rows)))
	}
	axes := leadingSubspace(rows, mean, k)
	scores := project(rows, mean, axes)
	covariance := mat.NewSymDense(k, nil)
	for i := range k {
		for j := range i + 1 {
			covariance.SetSym(i, j, float64(vec.Dot(scores[i], scores[j]))/float64(len(rows)))
		}
	}
	variances, turns := Eigen(covariance)
	b := &Basis{Axes: NewSamples(k, dims)}
	for i, axis := range b.Axes {
		for j, weight := range turns[i] {
			vec.AddScaled(axis, axes[j], weight)
		}
		b.Spread = append(b.Spread, float32(math.Sqrt(max(variances[i], 0)+noise)))
		b.centre = append(b.centre, vec.Dot(axis, mean))
	}
	return b
}

// Project sets dst to row's coordinates, in standard deviations.
func (b *Basis) Project(dst, row []float32) {
	for d, axis := range b.Axes {
		dst[d] = (vec.Dot(axis, row) - b.centre[d]) / b.Spread[d]
	}
}

// Eigen returns the eigenvalues of a, the largest first, and their unit eigenvectors.
func Eigen(a *mat.SymDense) (values []float64, vectors [][]float32) {
	n := a.SymmetricDim()
	vectors = NewSamples(n, n)
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return make([]float64, n), vectors
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	for i, vector := range vectors {
		for j := range vector {
			vector[j] = float32(columns.At(j, n-1-i))
		}
	}
	values = eigen.Values(nil)
	slices.Reverse(values)
	return values, vectors
}

// leadingSubspace returns k orthonormal vectors that span the leading
// components, by subspace iteration, without ever forming the covariance.
func leadingSubspace(rows [][]float32, mean []float32, k int) [][]float32 {
	axes := NewSamples(k, len(mean))
	if k == len(mean) {
		for i, axis := range axes {
			axis[i] = 1
		}
		return axes
	}
	for i, row := range rows {
		vec.Add(axes[i*k/len(rows)], axes[i*k/len(rows)], row)
		vec.Sub(axes[i*k/len(rows)], axes[i*k/len(rows)], mean)
	}
	for range powerSteps {
		orthonormalise(axes)
		for d, scores := range project(rows, mean, axes) {
			clear(axes[d])
			for i, row := range rows { // the scores sum to zero, so the mean drops out
				vec.AddScaled(axes[d], row, scores[i])
			}
		}
	}
	orthonormalise(axes)
	return axes
}

func project(rows [][]float32, mean []float32, axes [][]float32) Samples {
	scores := NewSamples(len(axes), len(rows))
	for d, axis := range axes {
		centre := vec.Dot(axis, mean)
		for i, row := range rows {
			scores[d][i] = vec.Dot(axis, row) - centre
		}
	}
	return scores
}

// orthonormalise is modified Gram-Schmidt. A vector that depends on the earlier ones becomes zero.
func orthonormalise(vectors [][]float32) {
	const rounding = 1e-8 // of the squared length, in float32
	for i, v := range vectors {
		before := vec.Dot(v, v)
		for _, earlier := range vectors[:i] {
			vec.AddScaled(v, earlier, -vec.Dot(v, earlier))
		}
		if after := vec.Dot(v, v); after > rounding*before {
			vec.Scale(v, v, float32(1/math.Sqrt(float64(after))))
		} else {
			clear(v)
		}
	}
}
