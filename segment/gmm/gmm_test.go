package gmm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"talkerd/segment/pca"
)

func twoSounds() UBM {
	return UBM{
		{Weight: 0.3, Mean: []float32{-2, 0}, Variance: []float32{0.25, 1}},
		{Weight: 0.7, Mean: []float32{1, 0.5}, Variance: []float32{0.16, 0.5}},
	}
}

// draw returns n vectors of twoSounds, moved by shift in the second dimension.
func draw(seed uint64, n int, shift float32) pca.Samples {
	rng, x, u := rand.New(rand.NewPCG(seed, 2)), pca.NewSamples(2, n), twoSounds()
	for i := range n {
		c := u[1]
		if rng.Float32() < u[0].Weight {
			c = u[0]
		}
		for d := range x {
			x[d][i] = c.Mean[d] + float32(d)*shift + float32(rng.NormFloat64()*math.Sqrt(float64(c.Variance[d])))
		}
	}
	return x
}

func sharesOf(u UBM, x pca.Samples) pca.Samples {
	shares := pca.NewSamples(len(u), len(x[0]))
	u.Shares(shares, make([]float32, len(x[0])), x)
	return shares
}

func TestTrainingFindsTheMixtureThatGaveTheData(t *testing.T) {
	got := Train(draw(1, 8000, 0), 2)
	for k, want := range twoSounds() {
		for _, off := range []float32{
			got[k].Weight - want.Weight, got[k].Mean[0] - want.Mean[0], got[k].Mean[1] - want.Mean[1],
			got[k].Variance[0] - want.Variance[0], got[k].Variance[1] - want.Variance[1],
		} {
			if math.Abs(float64(off)) > 0.1 {
				t.Fatalf("component %d is %v, not %v", k, got[k], want)
			}
		}
	}
}

func TestSharesFollowBayesRule(t *testing.T) {
	u, x := twoSounds(), pca.Samples{{-2, -0.5, -0.3, 0, 3}, {0, 1, -1, 2, 0}}
	for i, got := range sharesOf(u, x)[0] {
		var joint [2]float64
		for k, c := range u {
			joint[k] = float64(c.Weight)
			for d := range x {
				joint[k] *= distuv.Normal{Mu: float64(c.Mean[d]), Sigma: math.Sqrt(float64(c.Variance[d]))}.Prob(float64(x[d][i]))
			}
		}
		if want := joint[0] / (joint[0] + joint[1]); math.Abs(float64(got)-want) > 1e-3 {
			t.Errorf("vector %d: share %.4f, not %.4f", i, got, want)
		}
	}
}

func TestAdaptedMeansMoveAsFarAsTheDataWarrant(t *testing.T) {
	const n, shift = 4000, 0.8
	for _, relevance := range []float64{1, n} {
		a := Adapter{UBM: twoSounds(), Weight: 1, Enough: math.Inf(1), Relevance: relevance}
		adapt := func(x pca.Samples) Voice {
			stats := make(Stats, a.Size())
			a.Gather(stats, x, sharesOf(a.UBM, x), 0, n)
			return a.Adapt(stats)
		}
		var squared float64
		for _, c := range a.UBM {
			count := n * float64(c.Weight)
			moved := shift * count / (count + relevance)
			squared += float64(c.Weight/c.Variance[1]) * moved * moved
		}
		if got, want := adapt(draw(1, n, 0)).Distance(adapt(draw(2, n, shift))), math.Sqrt(squared); math.Abs(got/want-1) > 0.06 {
			t.Errorf("relevance %v: distance %.3f, and %.3f by equation 2", relevance, got, want)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	var x pca.Samples
	for seed := range uint64(10) {
		x = append(x, draw(seed, 1500, 0)...)
	}
	for b.Loop() {
		Train(x, 8)
	}
}
