package bic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"talkerd/segment/pca"
)

// stream returns a vector a frame, of unit variance, whose mean moves by step at each of the changes.
func stream(dims, frames int, step float32, changes ...int) *Stream {
	rng := rand.New(rand.NewPCG(uint64(dims), 2))
	s := &Stream{Model: &Model{Dims: dims, Weight: 1, Enough: math.Inf(1), Shrink: 10, Centre: 1}, X: pca.NewSamples(dims, frames), First: []int{0}}
	mean := -step / 2
	for i := range frames {
		if slices.Contains(changes, i) {
			mean = -mean
		}
		for _, column := range s.X {
			column[i] = mean + float32(rng.NormFloat64())
		}
		s.First = append(s.First, i+1)
	}
	return s
}

func (s *Stream) stats(from, to int) Stats {
	stats := make(Stats, s.Model.Size())
	s.Gather(stats, from, to)
	return stats
}

// chained returns the log probability of some vectors as the product of each one's Student t density given those before it.
func chained(t *testing.T, s *Stream, from, to int) (sum float64) {
	dims := s.Model.Dims
	centre, freedom := s.Model.Centre, s.Model.Shrink+2
	mean, scatter := mat.NewVecDense(dims, nil), mat.NewSymDense(dims, nil)
	for d := range dims {
		scatter.SetSym(d, d, s.Model.Shrink)
	}
	for i := from; i < to; i++ {
		x := mat.NewVecDense(dims, nil)
		for d := range dims {
			x.SetVec(d, float64(s.X[d][i]))
		}
		var spread mat.SymDense
		spread.ScaleSym((centre+1)/centre, scatter)
		var factor mat.Cholesky
		if !factor.Factorize(&spread) {
			t.Fatal("the scatter is singular")
		}
		distance, half := stat.Mahalanobis(x, mean, &factor), (freedom+float64(dims))/2
		above, _ := math.Lgamma(half)
		below, _ := math.Lgamma(freedom / 2)
		sum += above - below - (float64(dims)*math.Log(math.Pi)+factor.LogDet())/2 - half*math.Log1p(distance*distance)
		x.SubVec(x, mean)
		scatter.SymRankOne(scatter, centre/(centre+1), x)
		mean.AddScaledVec(mean, 1/(centre+1), x)
		centre, freedom = centre+1, freedom+1
	}
	return sum
}

func TestOddsOfOneSourceAreThoseOfTheChainRule(t *testing.T) {
	for _, step := range []float32{0, 1, 3} {
		s := stream(5, 70, step, 30)
		a, b := s.stats(0, 30), s.stats(30, 70)
		got := s.Model.Pooled(a, b) - s.Model.Evidence(a) - s.Model.Evidence(b)
		want := chained(t, s, 0, 70) - chained(t, s, 0, 30) - chained(t, s, 30, 70)
		if math.Abs(got-want) > 0.05 || (got > 0) != (step == 0) {
			t.Errorf("means %v apart: log odds %.3f, and %.3f by the chain rule", step, got, want)
		}
	}
}

func TestFewerVectorsThanDimensionsGiveFiniteEvidence(t *testing.T) {
	s := stream(19, 3, 0)
	if evidence := s.Model.Evidence(s.stats(0, 3)); math.IsNaN(evidence) || math.IsInf(evidence, 0) {
		t.Errorf("the evidence is %v", evidence)
	}
}

func TestEachPartOfAJointStreamShowsItsChanges(t *testing.T) {
	search := Search{Window: 20, Step: 1, Shortest: 15, Threshold: 5}
	sound, motion := stream(6, 200, 3, 50), stream(4, 200, 3, 130)
	if got := search.Changes([]*Stream{sound, motion}, 0, 200); !slices.Equal(got, []int{50, 130}) {
		t.Errorf("changes at %v, not 50 and 130", got)
	}
	if got := search.Changes([]*Stream{sound}, 50, 200); got != nil {
		t.Errorf("a steady source changes at %v", got)
	}
}

func BenchmarkChangesInAMinute(b *testing.B) {
	joint := []*Stream{stream(19, 600, 1, 300)}
	for b.Loop() {
		Search{Window: 15, Step: 2, Shortest: 8}.Changes(joint, 0, 600)
	}
}
