package segment

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"talkerd/segment/pca"
)

func TestViterbiFindsTheBestOfAllPaths(t *testing.T) {
	const states, steps = 3, 7
	rng := rand.New(rand.NewPCG(1, 2))
	cost := func(step int) float32 { return float32(step%3) / 2 }
	for range 30 {
		scores := pca.NewSamples(states, steps)
		for i := range states * steps {
			scores[i%states][i/states] = float32(rng.NormFloat64())
		}
		var best []int
		bestSum := float32(math.Inf(-1))
		for code := range int(math.Pow(states, steps)) {
			var path []int
			var sum float32
			for step := range steps {
				path, code = append(path, code%states), code/states
				if sum += scores[path[step]][step]; step > 0 && path[step] != path[step-1] {
					sum -= cost(step)
				}
			}
			if sum > bestSum {
				best, bestSum = path, sum
			}
		}
		if got := viterbi(scores, cost); !slices.Equal(got, best) {
			t.Fatalf("the path is %v, and the best is %v", got, best)
		}
	}
}
