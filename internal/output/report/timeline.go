package report

import "talkerd/internal/pipeline"

const (
	// columns is about how many pixels wide the timeline gets. Gaps narrower than one are closed.
	columns = 1000
	// mostTicks is how many labels fit under the timeline. A phone shows every other one.
	mostTicks = 10
)

// A mark is a stretch of speech on the timeline.
type mark struct {
	pipeline.Span
	Left, Width float64 // percent
}

// A tick is a label on the axis of time.
type tick struct {
	T    float64
	Left float64 // percent
}

func marks(spans []pipeline.Span, duration float64) []mark {
	var all []mark
	for _, span := range spans {
		if last := len(all) - 1; last >= 0 && span.Start-all[last].End < duration/columns {
			all[last].End = span.End
		} else {
			all = append(all, mark{Span: span})
		}
	}
	for i, m := range all {
		all[i].Left, all[i].Width = percent(m.Start, duration), max(percent(m.End-m.Start, duration), 100.0/columns)
	}
	return all
}

// ticks returns labels at round times, clear of the axis's right end.
func ticks(duration float64) []tick {
	step := 1.0
	// Seconds and then minutes go 1, 2, 5, 10, 15, 30; hours go on alike.
	for i := 0; step*mostTicks < duration; i++ {
		step *= []float64{2, 2.5, 2, 1.5, 2, 2}[i%6]
	}
	var all []tick
	for t := 0.0; t < 0.95*duration; t += step {
		all = append(all, tick{t, percent(t, duration)})
	}
	return all
}
