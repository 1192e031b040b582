package kmeans

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// scatter returns a point near each of places, which lie along the first axis.
func scatter(random *rand.Rand, places ...float32) []Point {
	points := make([]Point, len(places))
	for i, place := range places {
		points[i].Weight = 1
		for d := range Dimensions {
			points[i].Features[d] = 0.3 * float32(random.NormFloat64())
		}
		points[i].Features[0] += place
	}
	return points
}

func distinct(clusters []int32) int {
	return len(slices.Compact(slices.Sorted(slices.Values(clusters))))
}

func TestGroupsKeepTheirClustersWhoseCentresAreTheirMeans(t *testing.T) {
	random, clusters, places := rand.New(rand.NewPCG(1, 1)), New(3), []float32{0, 10, 20}
	assigned, _ := clusters.Add(scatter(random, places...))
	first := slices.Clone(assigned)
	for frame := range 300 {
		if assigned, moved := clusters.Add(scatter(random, places...)); !slices.Equal(assigned, first) || moved >= 0 {
			t.Fatalf("frame %d: clusters %v after %v, and %d moved", frame, assigned, first, moved)
		}
	}
	for i, place := range places {
		if off := clusters.centres[0][first[i]] - place; off*off > 0.1*0.1 {
			t.Errorf("the centre of the group at %g is %g off", place, off)
		}
	}
}

func TestANewcomerGetsAClusterThatWasOfLittleUse(t *testing.T) {
	random, clusters := rand.New(rand.NewPCG(1, 2)), New(4)
	for range 50 {
		clusters.Add(scatter(random, 0, 0, 10, 10))
	}
	var assigned []int32
	for range 30 {
		assigned, _ = clusters.Add(scatter(random, 0, 10, 40, 60))
	}
	if distinct(assigned) != 4 {
		t.Errorf("after three seconds, four groups are in clusters %v", assigned)
	}
}

func BenchmarkAdd(b *testing.B) {
	random, places := rand.New(rand.NewPCG(1, 3)), make([]float32, 100)
	for i := range places {
		places[i] = float32(i)
	}
	clusters, points := New(40), scatter(random, places...)
	for b.Loop() {
		clusters.Add(points)
	}
}
