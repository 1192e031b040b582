package scoring

import (
	"math"
	"slices"

	"talkerd/fusion"
)

// A match is who spoke and who was said to. An empty name is silence.
type match struct{ actual, found string }

// A confusion holds how long each match lasted.
type confusion map[match]int

// errorRate returns the diarization error in percent of speech, given the true name of each found speaker.
func (c confusion) errorRate(names map[string]string) fusion.Measure {
	var speech, wrong int
	for m, length := range c {
		if m.actual != "" {
			speech += length
		}
		if m != (match{}) && (m.actual == "" || names[m.found] != m.actual) {
			wrong += length
		}
	}
	if speech == 0 {
		return fusion.Measure{}
	}
	return figure(100 * float64(wrong) / float64(speech))
}

// names returns the one-to-one map from found to true speakers that agrees longest.
func (c confusion) names() map[string]string {
	var actual, found []string
	for m := range c {
		if m.actual != "" && m.found != "" {
			actual, found = append(actual, m.actual), append(found, m.found)
		}
	}
	slices.Sort(actual)
	slices.Sort(found)
	actual, found = slices.Compact(actual), slices.Compact(found)

	// Columns past the found speakers stand for nobody. Ties go to the later
	// name, by a bonus that in sum stays under one unit of agreement.
	columns := max(len(actual), len(found))
	agreement := func(row, column int) int {
		if column >= len(found) || c[match{actual[row], found[column]}] == 0 {
			return 0
		}
		return 2*columns*columns*c[match{actual[row], found[column]}] + row + column
	}
	names := map[string]string{}
	for column, row := range assign(len(actual), columns, agreement) {
		if row >= 0 && agreement(row, column) > 0 {
			names[found[column]] = actual[row]
		}
	}
	return names
}

// assign gives each row a column of its own so that the total gain is largest,
// by the Hungarian method with shortest augmenting paths. It returns each
// column's row, or -1. There must be at least as many columns as rows.
func assign(rows, columns int, gain func(row, column int) int) []int {
	root := columns // a spare column, which holds the row being placed
	owner := slices.Repeat([]int{-1}, columns+1)
	rowPrice, columnPrice := make([]int, rows), make([]int, columns+1)
	for row := range rows {
		owner[root] = row
		slack, before, reached := slices.Repeat([]int{math.MaxInt}, columns+1), make([]int, columns), make([]bool, columns+1)
		column := root
		for owner[column] >= 0 {
			reached[column] = true
			from, next := owner[column], root
			for j := range columns {
				if reached[j] {
					continue
				}
				if cost := -gain(from, j) - rowPrice[from] - columnPrice[j]; cost < slack[j] {
					slack[j], before[j] = cost, column
				}
				if slack[j] < slack[next] {
					next = j
				}
			}
			step := slack[next]
			for j := range reached {
				if reached[j] {
					rowPrice[owner[j]] += step
					columnPrice[j] -= step
				} else {
					slack[j] -= step
				}
			}
			column = next
		}
		for ; column != root; column = before[column] {
			owner[column] = owner[before[column]]
		}
	}
	return owner[:columns]
}
