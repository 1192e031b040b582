// Package bic tells whether two runs of feature vectors come from one Gaussian
// or from two, and finds the points where a stream changes from one to another:
// section III of Vajaria, Sarkar and Kasturi (2008).
//
// The Bayesian information criterion approximates a model's log evidence when
// samples far outnumber parameters, which they do not in a short turn. So each
// covariance is shrunk towards the identity, that of the whole whitened stream,
// and the penalty is the exact one for that prior (normal-inverse-Wishart),
// which tends to BIC's as the samples grow.
package bic

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/pca"
)

// MaxDims is the most dimensions that a stream may have.
const MaxDims = 24

// Stats sums up vectors: their count, their sum, and the lower triangle of the
// sum of their outer products, row by row. Adding two Stats pools them.
type Stats []float32

// Model is the prior over the Gaussians of one stream.
type Model struct {
	Dims int
	// Weight is what one vector counts for. Neighbours in time are far from independent, so it is under 1.
	Weight float64
	// Enough is the count of vectors, before Weight, that more of them can only approach.
	// It keeps the slow drift of one source from looking, in the end, like two.
	Enough float64
	// Shrink and Centre are how many weighted vectors the prior covariance and the prior mean are worth.
	Shrink, Centre float64
}

// Size returns the length of the model's Stats.
func (m *Model) Size() int { return 1 + m.Dims + m.Dims*(m.Dims+1)/2 }

// Gather sets dst to the Stats of vectors from up to to of x.
func (m *Model) Gather(dst Stats, x pca.Samples, from, to int) {
	dst[0] = float32(to - from)
	products := dst[1+m.Dims:]
	for i := range m.Dims {
		column := x[i][from:to]
		dst[1+i] = vec.Sum(column)
		for j := range i + 1 {
			products[j] = vec.Dot(column, x[j][from:to])
		}
		products = products[i+1:]
	}
}

// Evidence returns the log probability of the vectors in s, if one Gaussian gave them all, up to a constant a vector.
func (m *Model) Evidence(s Stats) float64 { return m.Pooled(s, nil) }

// Pooled returns the Evidence of a and b together. Less that of each alone, it
// is −ΔBIC: the log odds that they have one source.
func (m *Model) Pooled(a, b Stats) float64 {
	var p posterior
	p.set(m, a, b)
	d, prior := float64(m.Dims), m.Shrink+float64(m.Dims)+1
	fit := prior*d*math.Log(m.Shrink) - (prior+p.count)*p.factorise(m.Dims)
	penalty := logGammaSum(prior/2, d) - logGammaSum((prior+p.count)/2, d) + d/2*math.Log1p(p.count/m.Centre)
	return fit/2 - penalty
}

// logGammaSum returns the sum of ln Γ(x − j/2) for j from 0 to d−1, expanded
// about its middle term. For x over d, its error is under 0.01.
func logGammaSum(x, d float64) float64 {
	middle := x - (d-1)/4
	lgamma, _ := math.Lgamma(middle)
	return d*lgamma + d*(d*d-1)/96/(middle-0.5)
}

// posterior is what is believed of a Gaussian after some vectors.
type posterior struct {
	count   float64
	mean    [MaxDims]float64
	scatter [MaxDims * (MaxDims + 1) / 2]float64 // lower triangle, about the mean, with the prior's
}

func (p *posterior) set(m *Model, a, b Stats) {
	weigh := func(s Stats) float64 { return m.Weight / (1 + float64(s[0])/m.Enough) }
	wa, wb := weigh(a), 0.0
	if b == nil {
		b = a
	} else {
		wb = weigh(b)
	}
	p.count = wa*float64(a[0]) + wb*float64(b[0])
	k := 0
	for i := range m.Dims {
		sum := wa*float64(a[1+i]) + wb*float64(b[1+i])
		p.mean[i] = sum / (p.count + m.Centre)
		row := p.scatter[k:][:i+1]
		fromA, fromB, mean := a[1+m.Dims+k:][:len(row)], b[1+m.Dims+k:][:len(row)], p.mean[:len(row)]
		for j := range row {
			row[j] = wa*float64(fromA[j]) + wb*float64(fromB[j]) - sum*mean[j]
		}
		row[i] += m.Shrink
		k += i + 1
	}
}

// factorise replaces the scatter by its Cholesky factor, with the reciprocals of
// the diagonal, and returns its log determinant. It runs tens of thousands of
// times in a clustering, where gonum's general routine would take most of the time.
func (p *posterior) factorise(dims int) float64 {
	const leastPivot = 1e-6 // rounding in the Stats could otherwise turn one negative
	determinant := 1.0
	for i := range dims {
		row, above := p.scatter[i*(i+1)/2:][:i+1], p.scatter[:]
		pivot := row[i]
		for j := range i {
			sum, left := row[j], row[:j]
			for k, v := range above[:len(left)] {
				sum -= v * left[k]
			}
			row[j] = sum * above[j]
			pivot -= row[j] * row[j]
			above = above[j+1:]
		}
		pivot = max(pivot, leastPivot)
		determinant *= pivot
		row[i] = 1 / math.Sqrt(pivot)
	}
	return math.Log(determinant)
}
