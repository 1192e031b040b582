// Package gmm models voices as section IV-B of Vajaria, Sarkar and Kasturi
// (2008) does: a universal background model (UBM) of all the speech, a mixture
// of diagonal Gaussians learnt by EM, whose means are adapted to each speaker
// by maximum a posteriori (MAP) estimation.
package gmm

import (
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/pca"
)

const (
	// emSteps follow each doubling of the components.
	emSteps = 4
	// splitSigmas is how far to either side a component's halves start.
	splitSigmas = 0.8
	// leastVariance, of features with unit variance, keeps a component from collapsing on a few vectors.
	leastVariance = 0.05
	// leastCount stands in for the vectors of a component that has none.
	leastCount = 1e-3
)

// Component is one Gaussian of a mixture.
type Component struct {
	Weight         float32
	Mean, Variance []float32
}

// UBM is a mixture of Gaussians with diagonal covariances.
type UBM []Component

// Train fits a UBM to x, whose dimensions have about unit variance. It starts
// from one component and splits them all until there are at least size, so it needs no random start.
func Train(x pca.Samples, size int) UBM {
	n := len(x[0])
	shares, work := pca.NewSamples(1, n), make([]float32, n)
	vec.Affine(shares[0], shares[0], 0, 1)
	u := UBM{{Mean: make([]float32, len(x)), Variance: make([]float32, len(x))}}
	u.maximise(x, shares, work)
	for len(u) < size {
		u = u.split()
		shares = pca.NewSamples(len(u), n)
		for range emSteps {
			u.Shares(shares, work, x)
			u.maximise(x, shares, work)
		}
	}
	return u
}

// split halves each component along its widest dimension.
func (u UBM) split() UBM {
	var halves UBM
	for _, c := range u {
		widest := vec.ArgMax(c.Variance)
		for _, side := range []float64{-splitSigmas, splitSigmas} {
			half := Component{c.Weight / 2, slices.Clone(c.Mean), slices.Clone(c.Variance)}
			half.Mean[widest] += float32(side * math.Sqrt(float64(c.Variance[widest])))
			half.Variance[widest] *= 1 - splitSigmas*splitSigmas // together they vary as the whole did
			halves = append(halves, half)
		}
	}
	return halves
}

// Shares is the E step: it sets dst[k][i] to the probability that component k
// gave vector i of x. work has a place for each vector.
func (u UBM) Shares(dst pca.Samples, work []float32, x pca.Samples) {
	for k, c := range u {
		clear(dst[k])
		volume := 1.0
		for d, column := range x {
			scale := float32(1 / math.Sqrt(float64(c.Variance[d])))
			vec.Affine(work, column, scale, -scale*c.Mean[d])
			vec.MulAdd(dst[k], work, work)
			volume /= float64(scale)
		}
		vec.Affine(dst[k], dst[k], -0.5, float32(math.Log(float64(c.Weight)/volume)))
	}
	copy(work, dst[0])
	for _, share := range dst[1:] {
		for i, v := range share {
			if v > work[i] {
				work[i] = v
			}
		}
	}
	const negligible = -30 // further down, products of shares turn denormal, which is slow
	for _, share := range dst {
		vec.Sub(share, share, work)
		vec.Clamp(share, share, negligible, 0)
		vec.Exp(share, share)
	}
	clear(work)
	for _, share := range dst {
		vec.Add(work, work, share)
	}
	for _, share := range dst {
		vec.Div(share, share, work)
	}
}

// maximise is the M step.
func (u UBM) maximise(x, shares pca.Samples, work []float32) {
	for k := range u {
		c, count := &u[k], vec.Sum(shares[k])+leastCount
		c.Weight = count / (float32(len(work)) + leastCount*float32(len(u)))
		for d, column := range x {
			vec.Mul(work, shares[k], column)
			c.Mean[d] = vec.Sum(work) / count
			c.Variance[d] = max(vec.Dot(work, column)/count-c.Mean[d]*c.Mean[d], leastVariance)
		}
	}
}
