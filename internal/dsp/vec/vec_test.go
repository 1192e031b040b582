package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMulRealScalesBothPartsUpToTheShortestLength(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, length := range []int{0, 1, 16, 513} {
		a, gain := make([]complex64, length+1), make([]float32, length)
		for i := range a {
			a[i] = complex(rng.Float32(), -rng.Float32())
		}
		want := slices.Clone(a)
		for i := range gain {
			gain[i] = rng.Float32()
			want[i] = complex(real(a[i])*gain[i], imag(a[i])*gain[i])
		}
		if MulReal(a, a, NewGains(gain)); !slices.Equal(a, want) {
			t.Fatalf("got %v, not %v", a, want)
		}
	}
}

func TestAddLookupsAddsWhatEachIndexPointsTo(t *testing.T) {
	table := &Table{1: 10, 2: 20, 65535: 30}
	got := []float32{1, 2, 3, 4, 5, 6, 7}
	AddLookups(got, table, []uint16{2, 0, 65535, 1, 1, 2})
	if want := []float32{21, 2, 33, 14, 15, 26, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
}
