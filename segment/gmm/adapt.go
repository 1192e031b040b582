package gmm

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/pca"
)

// Stats sums up one speaker's vectors: for each component of the UBM, how many
// it gave, and then the sum of their offsets from its mean, in its standard
// deviations. Adding two Stats pools them.
type Stats []float32

// Adapter adapts a UBM to speakers.
type Adapter struct {
	UBM UBM
	// Weight is what one vector counts for, and Enough the count of vectors that more of them can only approach.
	Weight, Enough float64
	// Relevance is how many weighted vectors each of the UBM's means is worth.
	Relevance float64
}

// Size returns the length of a Stats.
func (a *Adapter) Size() int { return len(a.UBM) * (1 + len(a.UBM[0].Mean)) }

// component returns the count and the summed offsets of component k.
func (a *Adapter) component(s Stats, k int) (float64, []float32) {
	dims := len(a.UBM[k].Mean)
	return float64(s[k]), s[len(a.UBM)+k*dims:][:dims]
}

func (a *Adapter) weigh(s Stats) float64 {
	return a.Weight / (1 + float64(vec.Sum(s[:len(a.UBM)]))/a.Enough)
}

// Gather sets dst to the Stats of vectors from up to to of x, given their Shares.
func (a *Adapter) Gather(dst Stats, x, shares pca.Samples, from, to int) {
	for k, c := range a.UBM {
		share := shares[k][from:to]
		dst[k] = vec.Sum(share)
		_, offsets := a.component(dst, k)
		for d := range offsets {
			offsets[d] = (vec.Dot(share, x[d][from:to]) - dst[k]*c.Mean[d]) / float32(math.Sqrt(float64(c.Variance[d])))
		}
	}
}

// Voice is the UBM adapted to one speaker.
type Voice struct {
	ubm UBM
	// shift[k] is how far MAP moves component k's mean, in its standard deviations.
	shift [][]float32
}

// Adapt returns the voice that gave s.
func (a *Adapter) Adapt(s Stats) Voice {
	v := Voice{ubm: a.UBM, shift: pca.NewSamples(len(a.UBM), len(a.UBM[0].Mean))}
	w := a.weigh(s)
	for k := range a.UBM {
		n, offsets := a.component(s, k)
		vec.Scale(v.shift[k], offsets, float32(w/(w*n+a.Relevance)))
	}
	return v
}

// Distance is equation 2: the distance between the adapted means of two voices of one UBM.
func (v Voice) Distance(other Voice) float64 {
	var sum float32
	for k, a := range v.shift {
		b := other.shift[k]
		sum += v.ubm[k].Weight * (vec.Dot(a, a) - 2*vec.Dot(a, b) + vec.Dot(b, b))
	}
	return math.Sqrt(float64(max(sum, 0)))
}
