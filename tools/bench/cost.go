package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// rounds is how often each cost is measured. The rivals take turns, so that they meet the same host, and the median counts.
const rounds = 3

// cost holds the CPU time of analyze to that of ODAS, and a still room's to a busy one's.
func (b *bench) cost(ctx context.Context) error {
	const seconds = 150
	still := b.conversation(seconds, 4)
	still.People = nil
	ring, ringErr := b.simulate(ctx, roundRing(b.conversation(seconds, 4), 8))
	empty, emptyErr := b.simulate(ctx, still)
	meeting, err := b.meeting(ctx)
	if err = errors.Join(ringErr, emptyErr, err); err != nil {
		return err
	}

	var peer, sound, busy, idle []usage
	for range rounds {
		ofODAS, odasErr := b.odas(ctx, ring)
		ofRing, ringErr := b.analyze(ctx, ring)
		ofMeeting, meetingErr := b.analyze(ctx, meeting)
		ofEmpty, err := b.analyze(ctx, empty)
		if err = errors.Join(odasErr, ringErr, meetingErr, err); err != nil {
			return err
		}
		peer, sound, busy, idle = append(peer, usage{cpu: ofODAS}), append(sound, ofRing), append(busy, ofMeeting), append(idle, ofEmpty)
	}
	printCosts(median(peer).cpu, median(sound), median(busy), median(idle))
	return nil
}

func median(runs []usage) usage {
	return slices.SortedFunc(slices.Values(runs), func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })[len(runs)/2]
}

func printCosts(odas float64, ring, meeting, empty usage) {
	against := func(cost float64, rival string, theirs, most float64) string {
		if theirs == 0 {
			return " | "
		}
		return fmt.Sprintf("%.2f of %s | %s", cost/theirs, rival, verdict(cost/theirs, most))
	}
	heading("Input", "CPU (s/s)", "Ratio", "Target", "Times real time", "Cores used")
	if odas > 0 {
		row("ODAS, a ring of 8 | %.4f | | | | ", odas)
	}
	row("Sound alone, a ring of 8 | %.4f | %s | %.0f | %.1f", ring.cpu, against(ring.cpu, "ODAS", odas, 0.25), 1/ring.wall, ring.cpu/ring.wall)
	row("The meeting, with the decoder | %.4f | %s | %.0f | %.1f",
		meeting.cpu, against(meeting.cpu, "ODAS", odas, 1.25), 1/meeting.wall, meeting.cpu/meeting.wall)
	row("The meeting, decoder aside | %.4f | | | | ", meeting.own)
	row("A silent, still room, decoder aside | %.4f | %s | | ", empty.own, against(empty.own, "the meeting", meeting.own, 0.5))
}
