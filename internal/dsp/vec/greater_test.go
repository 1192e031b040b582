package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGreaterIsTheLargerOfEachAndLeavesTheRestAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for length := range 70 {
		a, b := make([]float32, length), make([]float32, length+1)
		for i := range a {
			a[i], b[i] = float32(rng.IntN(99)-49), float32(rng.IntN(99)-49)
		}
		b[length] = -7
		want := slices.Clone(b)
		for i := range a {
			want[i] = max(a[i], b[i])
		}
		if Greater(b, a, b); !slices.Equal(b, want) {
			t.Fatalf("got %v, not %v", b, want)
		}
	}
}
