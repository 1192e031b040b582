package gmm

import (
	"math"

	"talkerd/internal/vec"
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
	// Relevance is how many weighted vectors each of the UBM's means is worth, and Habit how many its weights are.
	Relevance, Habit float64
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

// Evidence returns the log probability of the vectors in s under an adapted
// mixture, over all its means and weights, relative to that under the UBM itself.
func (a *Adapter) Evidence(s Stats) float64 { return a.pooled(s, s, a.weigh(s), 0) }

// Pooled returns the Evidence of s and t together. Less that of each alone, it is the log odds that they are one voice.
func (a *Adapter) Pooled(s, t Stats) float64 { return a.pooled(s, t, a.weigh(s), a.weigh(t)) }

func (a *Adapter) pooled(s, t Stats, ws, wt float64) float64 {
	var evidence, total float64
	for k, c := range a.UBM {
		ns, fs := a.component(s, k)
		nt, ft := a.component(t, k)
		n, weight := max(ws*ns+wt*nt, 0), float64(c.Weight)
		squared := ws*ws*float64(vec.Dot(fs, fs)) + 2*ws*wt*float64(vec.Dot(fs, ft)) + wt*wt*float64(vec.Dot(ft, ft))
		evidence += (squared/(n+a.Relevance) - float64(len(fs))*math.Log1p(n/a.Relevance)) / 2
		evidence += logRising(a.Habit*weight, n) - n*math.Log(weight)
		total += n
	}
	return evidence - logRising(a.Habit, total)
}

// logRising returns ln Γ(x+n)/Γ(x).
func logRising(x, n float64) float64 {
	after, _ := math.Lgamma(x + n)
	before, _ := math.Lgamma(x)
	return after - before
}

// Voice is the UBM adapted to one speaker.
type Voice struct {
	ubm UBM
	// shift[k] is how far MAP moves component k's mean, in its standard deviations.
	shift [][]float32
	// favour[k] is the log of the speaker's weight of component k over the UBM's.
	favour []float32
}

// Adapt returns the voice that gave s.
func (a *Adapter) Adapt(s Stats) Voice {
	v := Voice{ubm: a.UBM, shift: pca.Samples(nil).Resized(len(a.UBM), len(a.UBM[0].Mean))}
	w := a.weigh(s)
	total := w * float64(vec.Sum(s[:len(a.UBM)]))
	for k, c := range a.UBM {
		n, offsets := a.component(s, k)
		vec.Scale(v.shift[k], offsets, float32(w/(w*n+a.Relevance)))
		v.favour = append(v.favour, float32(math.Log((w*max(n, 0)/float64(c.Weight)+a.Habit)/(total+a.Habit))))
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

// Score sets dst[i] to the log density of vector i of x under v over that under
// the UBM, keeping the UBM's Shares. work is as long as dst.
func (v Voice) Score(dst, work []float32, x, shares pca.Samples) {
	clear(dst)
	for k, c := range v.ubm {
		clear(work)
		offset := v.favour[k]
		for d, shift := range v.shift[k] {
			slope := shift / float32(math.Sqrt(float64(c.Variance[d])))
			vec.AddScaled(work, x[d], slope)
			offset -= slope*c.Mean[d] + shift*shift/2
		}
		vec.Affine(work, work, 1, offset)
		vec.MulAdd(dst, work, shares[k])
	}
}
