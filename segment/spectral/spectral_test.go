package spectral

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"talkerd/internal/dsp/vec"
)

// planted returns a noisy graph in which node i belongs with those equal to it modulo groups.
func planted(n, groups int) [][]float32 {
	rng, affinity := rand.New(rand.NewPCG(1, 2)), make([][]float32, n)
	for i := range affinity {
		affinity[i] = make([]float32, n)
		for j := range i + 1 {
			edge := 0.001 + 0.03*rng.Float32()
			if i%groups == j%groups {
				edge += rng.Float32()
			}
			affinity[i][j], affinity[j][i] = edge, edge
		}
	}
	return affinity
}

func TestPlantedGroupsAreFound(t *testing.T) {
	for _, count := range []int{2, 5, 20} {
		groups := Partition(planted(8*count, count), count)
		for _, nodes := range groups {
			if len(groups) != count || len(nodes) != 8 || slices.ContainsFunc(nodes, func(i int) bool { return i%count != nodes[0]%count }) {
				t.Fatalf("%d groups come out as %v", count, groups)
			}
		}
	}
}

func TestMoreGroupsThanAskedForAreNotLumpedTogether(t *testing.T) {
	affinity := planted(60, 20)
	for i, row := range affinity {
		for j := range row {
			if row[j] = 1e-4; i%20 == j%20 {
				row[j] = 1
			}
		}
	}
	if groups := Partition(affinity, 16); len(groups) != 20 {
		t.Errorf("20 groups come out as %v", groups)
	}
}

func TestFewerNodesThanGroupsStandAlone(t *testing.T) {
	if groups := Partition(planted(3, 1), 16); len(groups) != 3 {
		t.Errorf("the groups are %v", groups)
	}
}

func TestFiedlerVectorIsGonums(t *testing.T) {
	const n = 30
	weights, degree, normalised := planted(n, 2), make([]float32, n), mat.NewSymDense(n, nil)
	for i, row := range weights {
		degree[i] = vec.Sum(row)
		for j := range i + 1 {
			normalised.SetSym(i, j, float64(row[j])/math.Sqrt(float64(degree[i]*degree[j])))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(normalised, true) {
		t.Fatal("gonum found no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	var got, want []float64
	for i, v := range fiedler(weights, degree) {
		got, want = append(got, float64(v)), append(want, vectors.At(i, n-2)/math.Sqrt(float64(degree[i])))
	}
	if r := stat.Correlation(got, want, nil); math.Abs(r) < 0.9999 {
		t.Errorf("it correlates by %.5f with gonum's", r)
	}
}

func BenchmarkPartition(b *testing.B) {
	affinity := planted(200, 6)
	for b.Loop() {
		Partition(affinity, 33)
	}
}
