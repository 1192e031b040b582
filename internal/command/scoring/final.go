package scoring

import (
	"cmp"
	"math"
	"slices"
)

const (
	ticksASecond = 100
	collarTicks  = 25 // left unscored on each side of a true boundary
)

func tick(seconds float64) int { return int(math.RoundToEven(seconds * ticksASecond)) }

// A piece is a stretch of time in which nothing starts or ends.
type piece struct {
	match
	skipped bool // in a collar, or with two true speakers
}

// final sets the figures of diarization with hindsight. Where found spans overlap, the later one counts.
func (f *Figures) final(speech, found []Span) {
	var edges []int
	for _, span := range slices.Concat(speech, found) {
		for _, edge := range []int{tick(span.Start), tick(span.End)} {
			edges = append(edges, edge-collarTicks, edge, edge+collarTicks)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	pieces := make([]piece, len(edges)) // piece i starts at edge i
	each := func(from, to int, mark func(*piece)) {
		for i, _ := slices.BinarySearch(edges, from); edges[i] < to; i++ {
			mark(&pieces[i])
		}
	}

	for _, span := range speech {
		start, end := tick(span.Start), tick(span.End)
		each(start, end, func(p *piece) {
			p.skipped = p.skipped || p.actual != "" && p.actual != span.Speaker
			p.actual = span.Speaker
		})
		for _, edge := range []int{start, end} {
			each(edge-collarTicks, edge+collarTicks, func(p *piece) { p.skipped = true })
		}
	}
	speakers := map[string]bool{}
	for _, span := range slices.SortedFunc(slices.Values(found), func(a, b Span) int {
		return cmp.Or(cmp.Compare(tick(a.Start), tick(b.Start)), cmp.Compare(tick(a.End), tick(b.End)), cmp.Compare(a.Speaker, b.Speaker))
	}) {
		speakers[span.Speaker] = true
		each(tick(span.Start), tick(span.End), func(p *piece) { p.found = span.Speaker })
	}

	together := confusion{}
	for i := 1; i < len(edges); i++ {
		if p := pieces[i-1]; !p.skipped {
			together[p.match] += edges[i] - edges[i-1]
		}
	}
	f.FinalDER, f.SpeakersFinal = together.errorRate(together.names()), figure(float64(len(speakers)))
}
