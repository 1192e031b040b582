// Package canonical finds the first pair of canonical variates (Hotelling
// 1936), with a ridge. Two sets of series go in; out come the weights of each
// whose sums correlate best.
//
// It solves the system in section 2.1 of D'Arca, Robertson and Hopgood (2014),
// with Cvv⁻¹ where the second line has Cva⁻¹. A ridge is added to Cvv and Caa,
// since without one any two sets of more series than samples correlate perfectly.
package canonical

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"talkerd/internal/dsp/vec"
)

const (
	// The alternating search stops once the correlation gains less than tolerance, or after maxRounds.
	tolerance, maxRounds = 1e-9, 200
)

// Set is one side of the analysis.
type Set struct {
	// Series are the variables, each of the same length and with its mean removed.
	Series [][]float32
	// Ridge is added to each one's variance.
	Ridge float64
	// Weights are the result, one a series. Their sum has a variance of 1, ridge included.
	Weights []float64

	factor []float64 // Cholesky factor of the covariance
}

// Solver is a reusable workspace. Its zero value is ready.
type Solver struct{ cross []float64 }

// Solve sets the Weights of both sets and returns their correlation, which the
// ridge lowers. It returns 0, with zero weights, if nothing varies together.
func (s *Solver) Solve(x, y *Set) float64 {
	p, q := len(x.Series), len(y.Series)
	x.Weights, y.Weights = zeros(x.Weights, p), zeros(y.Weights, q)
	if p == 0 || q == 0 {
		return 0
	}
	left, ok := x.factorise()
	right, ok2 := y.factorise()
	if !ok || !ok2 {
		return 0
	}
	s.cross = zeros(s.cross, p*q)
	covariances(s.cross, x.Series, y.Series)
	whitened := blas64.General{Rows: p, Cols: q, Stride: q, Data: s.cross}
	blas64.Trsm(blas.Left, blas.Trans, 1, left, whitened)
	blas64.Trsm(blas.Right, blas.NoTrans, 1, right, whitened)

	u, v := blas64.Vector{N: p, Inc: 1, Data: x.Weights}, blas64.Vector{N: q, Inc: 1, Data: y.Weights}
	correlation := leadingPair(whitened, u, v)
	blas64.Trsv(blas.NoTrans, left, u)
	blas64.Trsv(blas.NoTrans, right, v)
	return correlation
}

// leadingPair sets u and v, which start at zero, to m's first singular vectors by power iteration, and returns the singular value.
func leadingPair(m blas64.General, u, v blas64.Vector) float64 {
	largest := blas64.Iamax(blas64.Vector{N: len(m.Data), Inc: 1, Data: m.Data})
	if m.Data[largest] == 0 {
		return 0
	}
	v.Data[largest%m.Cols] = 1
	value := 0.0
	for range maxRounds {
		blas64.Gemv(blas.NoTrans, 1, m, v, 0, u)
		floats.Scale(1/blas64.Nrm2(u), u.Data)
		blas64.Gemv(blas.Trans, 1, m, u, 0, v)
		before := value
		value = blas64.Nrm2(v)
		floats.Scale(1/value, v.Data)
		if math.Abs(value-before) < tolerance {
			break
		}
	}
	return value
}

func (s *Set) factorise() (blas64.Triangular, bool) {
	n := len(s.Series)
	s.factor = zeros(s.factor, n*n)
	for i := range n {
		covariances(s.factor[i*n+i:], s.Series[i:i+1], s.Series[i:])
		s.factor[i*n+i] += s.Ridge
	}
	return lapack64.Potrf(blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: s.factor})
}

// covariances fills dst, row by row, with the covariance of each of a with each of b.
func covariances(dst []float64, a, b [][]float32) {
	for i, x := range a {
		for j, y := range b {
			dst[i*len(b)+j] = float64(vec.Dot(x, y)) / float64(len(x))
		}
	}
}

func zeros(reuse []float64, n int) []float64 { return append(reuse[:0], make([]float64, n)...) }
