package canonical

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// draw returns count series that each hold some of shared, which sets their length, and the same as a matrix of columns.
func draw(random *rand.Rand, count int, shared []float64) (Set, *mat.Dense) {
	var set Set
	columns := mat.NewDense(len(shared), count, nil)
	for j := range count {
		column, gain := make([]float64, len(shared)), random.NormFloat64()
		for i := range column {
			column[i] = gain*shared[i] + random.NormFloat64()
		}
		floats.AddConst(-stat.Mean(column, nil), column)
		columns.SetCol(j, column)
		series := make([]float32, len(column))
		for i, v := range column {
			series[i] = float32(v)
		}
		set.Series = append(set.Series, series)
	}
	return set, columns
}

func TestWithoutARidgeItAgreesWithGonum(t *testing.T) {
	for seed := range uint64(5) {
		random, shared := rand.New(rand.NewPCG(seed, 1)), make([]float64, 200)
		for i := range shared {
			shared[i] = 0.5 * random.NormFloat64()
		}
		x, xColumns := draw(random, 7, shared)
		y, yColumns := draw(random, 4, shared)
		var reference stat.CC
		if err := reference.CanonicalCorrelations(xColumns, yColumns, nil); err != nil {
			t.Fatal(err)
		}
		if got, want := new(Solver).Solve(&x, &y), reference.CorrsTo(nil)[0]; math.Abs(got-want) > 1e-5 {
			t.Errorf("seed %d: the correlation is %.6f, want %.6f", seed, got, want)
		}
		var left, right mat.Dense
		reference.LeftTo(&left, false)
		reference.RightTo(&right, false)
		for vectors, got := range map[*mat.Dense][]float64{&left: x.Weights, &right: y.Weights} {
			want := mat.Col(nil, 0, vectors)
			if cosine := floats.Dot(got, want) / floats.Norm(got, 2) / floats.Norm(want, 2); math.Abs(cosine) < 0.9999 {
				t.Errorf("seed %d: the weights are %v, want a multiple of %v", seed, got, want)
			}
		}
	}
}

func TestARidgeKeepsFewSamplesOfNoiseFromCorrelatingPerfectly(t *testing.T) {
	random, nothing := rand.New(rand.NewPCG(1, 2)), make([]float64, 20)
	x, _ := draw(random, 30, nothing)
	y, _ := draw(random, 10, nothing)
	var solver Solver
	x.Ridge, y.Ridge = 1e-4, 1e-4
	bare := solver.Solve(&x, &y)
	x.Ridge, y.Ridge = 2, 2
	if held := solver.Solve(&x, &y); bare < 0.99 || !(held < 0.7) {
		t.Errorf("noise correlates by %.3f with next to no ridge, and %.3f with one", bare, held)
	}
}

func TestFlatSeriesHaveNoCorrelation(t *testing.T) {
	for _, ridge := range []float64{0, 1} {
		x := Set{Series: [][]float32{make([]float32, 9)}, Ridge: ridge}
		y, _ := draw(rand.New(rand.NewPCG(1, 3)), 2, make([]float64, 9))
		if got := new(Solver).Solve(&x, &y); got != 0 || x.Weights[0] != 0 {
			t.Errorf("with a ridge of %g: a correlation of %g and weights %v", ridge, got, x.Weights)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	random, nothing := rand.New(rand.NewPCG(1, 4)), make([]float64, 160)
	x, _ := draw(random, 36, nothing)
	y, _ := draw(random, 20, nothing)
	var solver Solver
	for b.Loop() {
		solver.Solve(&x, &y)
	}
}
