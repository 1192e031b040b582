package scoring

import (
	"math"
	"slices"

	"talkerd/fusion"
)

const (
	ticksASecond = 100
	collarTicks  = 25 // left unscored on each side of a true boundary
)

func tick(seconds float64) int { return int(math.RoundToEven(seconds * ticksASecond)) }

// A piece is a stretch of time in which nothing starts or ends.
type piece struct {
	ticks         int
	actual, found []string
	inCollar      bool
}

// final sets the figures of diarization with hindsight.
func (f *Figures) final(speech, found []Span) {
	pieces := slices.DeleteFunc(cut(speech, found), func(p piece) bool { return p.inCollar })
	f.OverlapDER = nistError(pieces)
	f.FinalDER = nistError(slices.DeleteFunc(pieces, func(p piece) bool { return len(p.actual) > 1 }))
	speakers := map[string]bool{}
	for _, span := range found {
		speakers[span.Speaker] = true
	}
	f.SpeakersFinal = figure(float64(len(speakers)))
}

func cut(speech, found []Span) []piece {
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
			pieces[i].ticks = edges[i+1] - edges[i]
			mark(&pieces[i])
		}
	}
	with := func(speakers []string, speaker string) []string {
		if slices.Contains(speakers, speaker) {
			return speakers
		}
		return append(speakers, speaker)
	}
	for _, span := range speech {
		each(tick(span.Start), tick(span.End), func(p *piece) { p.actual = with(p.actual, span.Speaker) })
		for _, edge := range []int{tick(span.Start), tick(span.End)} {
			each(edge-collarTicks, edge+collarTicks, func(p *piece) { p.inCollar = true })
		}
	}
	for _, span := range found {
		each(tick(span.Start), tick(span.End), func(p *piece) { p.found = with(p.found, span.Speaker) })
	}
	return pieces
}

// nistError returns the diarization error in percent of speaker time, which counts each of those who talk at once.
func nistError(pieces []piece) fusion.Measure {
	together := confusion{}
	var speech, wrong int
	for _, p := range pieces {
		speech, wrong = speech+p.ticks*len(p.actual), wrong+p.ticks*max(len(p.actual), len(p.found))
		for _, actual := range p.actual {
			for _, found := range p.found {
				together[match{actual, found}] += p.ticks
			}
		}
	}
	if speech == 0 {
		return fusion.Measure{}
	}
	for found, actual := range together.names() {
		wrong -= together[match{actual, found}]
	}
	return figure(100 * float64(wrong) / float64(speech))
}
