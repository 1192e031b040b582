package quickshift

import (
	"math"
	"math/rand/v2"
	"testing"

	"talkerd/picture"
)

// speckle returns planes of random features, and a random two thirds of their cells.
func speckle(seed uint64, w, h, planes int) (features []*picture.Map, cells []int32) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range planes {
		plane := picture.NewMap(w, h)
		for i := range plane.V {
			plane.V[i] = 2 * random.Float32()
		}
		features = append(features, plane)
	}
	for i := range int32(w * h) {
		if random.IntN(3) > 0 {
			cells = append(cells, i)
		}
	}
	return features, cells
}

// modes is QuickShift as defined, pair by pair. It returns the index in cells of each one's mode.
func modes(features []*picture.Map, cells []int32) []int {
	w := int32(features[0].W)
	squared := func(a, b int32) float64 {
		dx, dy := float64(a%w-b%w), float64(a/w-b/w)
		sum := dx*dx + dy*dy
		if sum >= longestLink*longestLink {
			return math.Inf(1)
		}
		for _, plane := range features {
			sum += math.Pow(float64(plane.V[a]-plane.V[b]), 2)
		}
		return sum
	}
	density, parent := make([]float64, len(cells)), make([]int, len(cells))
	for i, a := range cells {
		for _, b := range cells {
			density[i] += math.Exp(-squared(a, b) / (2 * kernelSigma * kernelSigma))
		}
	}
	for i, a := range cells {
		parent[i] = i
		shortest := longestLink * longestLink
		for j, b := range cells {
			if d := squared(a, b); density[j] > density[i] && d < shortest {
				parent[i], shortest = j, d
			}
		}
	}
	for i := range parent {
		for parent[i] != parent[parent[i]] {
			parent[i] = parent[parent[i]]
		}
	}
	return parent
}

func TestSegmentsAreThoseOfTheDefinition(t *testing.T) {
	segmenter := NewSegmenter(16, 12)
	for seed := range uint64(10) {
		features, cells := speckle(seed, 16, 12, 3)
		labels, count := segmenter.Segment(features, cells)
		want := modes(features, cells)
		if count < 3 || count > len(cells)/3 {
			t.Fatalf("seed %d: %d segments of %d cells put little to the test", seed, count, len(cells))
		}
		for i := range cells {
			for j := range i {
				if (labels[i] == labels[j]) != (want[i] == want[j]) {
					t.Fatalf("seed %d: cells %d and %d are in segments %d and %d, with modes %d and %d", seed, cells[i], cells[j], labels[i], labels[j], want[i], want[j])
				}
			}
		}
	}
}

func BenchmarkSegment(b *testing.B) {
	features, cells := speckle(1, 80, 45, 7)
	segmenter := NewSegmenter(80, 45)
	for b.Loop() {
		segmenter.Segment(features, cells)
	}
}
