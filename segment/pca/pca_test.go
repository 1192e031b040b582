package pca

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// cloud returns n rows, off the origin, that spread half as far along each of a row of random directions as along the last.
func cloud(n, dims int) [][]float32 {
	rng := rand.New(rand.NewPCG(1, 2))
	rows := NewSamples(n, dims)
	for k := range min(dims, 12) {
		direction := make([]float64, dims)
		for d := range direction {
			direction[d] = rng.NormFloat64() * math.Pow(0.5, float64(k))
		}
		for _, row := range rows {
			along := 1 + rng.NormFloat64()
			for d := range row {
				row[d] += float32(along * direction[d])
			}
		}
	}
	return rows
}

func TestComponentsAreGonums(t *testing.T) {
	for _, c := range []struct{ dims, kept int }{{4, 4}, {60, 8}} {
		rows := cloud(500, c.dims)
		data := mat.NewDense(len(rows), c.dims, nil)
		data.Apply(func(i, j int, _ float64) float64 { return float64(rows[i][j]) }, data)
		var want stat.PC
		if !want.PrincipalComponents(data, nil) {
			t.Fatal("gonum found no components")
		}
		var axes mat.Dense
		want.VectorsTo(&axes)

		got := Fit(rows, c.kept, 0)
		for k, variance := range want.VarsTo(nil)[:4] {
			var cosine float64
			for d, v := range got.Axes[k] {
				cosine += float64(v) * axes.At(d, k)
			}
			if spread := float64(got.Spread[k]); math.Abs(cosine) < 0.999 || math.Abs(spread/math.Sqrt(variance)-1) > 0.01 {
				t.Errorf("%d dimensions, component %d: cosine %.4f with gonum's, spread %.3f for %.3f", c.dims, k, cosine, spread, math.Sqrt(variance))
			}
		}
	}
}

func TestProjectionsAreWhite(t *testing.T) {
	rows := cloud(500, 4)
	basis, z, projected := Fit(rows, 4, 0), make([]float32, 4), mat.NewDense(len(rows), 4, nil)
	for i, row := range rows {
		basis.Project(z, row)
		projected.SetRow(i, []float64{float64(z[0]), float64(z[1]), float64(z[2]), float64(z[3])})
	}
	var moments mat.Dense
	moments.Mul(projected.T(), projected)
	moments.Scale(1/float64(len(rows)), &moments)
	if !mat.EqualApprox(&moments, mat.NewDiagDense(4, []float64{1, 1, 1, 1}), 0.01) {
		t.Errorf("the second moments are\n%.3f", mat.Formatted(&moments))
	}
}

func TestWhatNeverVariesProjectsToZero(t *testing.T) {
	row, z := []float32{1, 2, 3, 4, 5}, make([]float32, 2)
	if Fit([][]float32{row, row}, 2, 0.01).Project(z, row); z[0] != 0 || z[1] != 0 {
		t.Errorf("it projects to %v", z)
	}
}

func BenchmarkFitPictures(b *testing.B) {
	rows := cloud(240, 48*27)
	for b.Loop() {
		Fit(rows, 16, 0.02)
	}
}
