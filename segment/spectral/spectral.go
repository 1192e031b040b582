// Package spectral groups the nodes of a weighted graph by recursive spectral
// bipartition, as section IV-A of Vajaria, Sarkar and Kasturi (2008) groups
// their atomic temporal primitives.
package spectral

import (
	"cmp"
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
)

// powerSteps bounds the search for the Fiedler vector. Where it has not settled
// by then, several cuts are about as good, and any mixture of them serves.
const powerSteps = 40

// cheapCut is the normalised cut, from 0 to 2, under which a group is plainly two.
const cheapCut = 0.5

// part is a set of nodes, ordered so that its best cut falls before nodes[at].
type part struct {
	nodes []int
	at    int
	cost  float32
}

// Partition splits the nodes into count groups, or single nodes if there are
// fewer, and on while any group is plainly two. Each step takes the cheapest normalised cut that any offers.
// affinity is symmetric and positive, the diagonal included.
func Partition(affinity [][]float32, count int) [][]int {
	all := make([]int, len(affinity))
	for i := range all {
		all[i] = i
	}
	parts := []part{bisect(affinity, all)}
	for len(parts) < len(all) {
		next := 0
		for i, p := range parts {
			if p.cost < parts[next].cost {
				next = i
			}
		}
		p := parts[next]
		if len(parts) >= count && p.cost > cheapCut {
			break
		}
		parts[next] = bisect(affinity, p.nodes[:p.at])
		parts = append(parts, bisect(affinity, p.nodes[p.at:]))
	}
	groups := make([][]int, len(parts))
	for i, p := range parts {
		groups[i] = p.nodes
		slices.Sort(p.nodes)
	}
	return groups
}

// bisect orders nodes along their Fiedler vector, and finds the cheapest cut of that order.
func bisect(affinity [][]float32, nodes []int) part {
	n := len(nodes)
	best := part{nodes: nodes, cost: math.MaxFloat32}
	if n < 2 {
		return best
	}
	weights, degree, order := make([][]float32, n), make([]float32, n), make([]int, n)
	for i, a := range nodes {
		weights[i], order[i] = make([]float32, n), i
		for j, b := range nodes {
			weights[i][j] = affinity[a][b]
		}
		degree[i] = vec.Sum(weights[i])
	}
	along := fiedler(weights, degree)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(along[a], along[b]) })

	best.nodes = make([]int, n)
	toLeft, total := make([]float32, n), vec.Sum(degree)
	var cut, volume float32
	for k, i := range order {
		best.nodes[k] = nodes[i]
		if k > 0 {
			if cost := cut/volume + cut/(total-volume); cost < best.cost {
				best.at, best.cost = k, cost
			}
		}
		cut += degree[i] - weights[i][i] - 2*toLeft[i]
		volume += degree[i]
		vec.Add(toLeft, toLeft, weights[i])
	}
	return best
}

// fiedler returns the second eigenvector of the random walk on the graph. It
// iterates a lazy walk, which has no negative eigenvalue, and takes out the
// first eigenvector, the constant, at each step.
func fiedler(weights [][]float32, degree []float32) []float32 {
	v, next, total := make([]float32, len(degree)), make([]float32, len(degree)), vec.Sum(degree)
	for i := range v {
		v[i] = float32(math.Sin(float64(i*i + 1))) // a start with no pattern that a graph could share
	}
	for range powerSteps {
		for i, row := range weights {
			next[i] = v[i] + vec.Dot(row, v)/degree[i]
		}
		vec.Affine(next, next, 1, -vec.Dot(next, degree)/total)
		vec.Scale(v, next, 1/max(vec.MaxAbs(next), 1e-20))
	}
	return v
}
