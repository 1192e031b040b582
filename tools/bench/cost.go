package main

import (
	"context"
	"errors"
	"fmt"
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

	var peer, sound, whole, busy, idle []float64
	for range rounds {
		ofODAS, odasErr := b.odas(ctx, ring)
		ofRing, ringErr := b.analyze(ctx, ring)
		ofMeeting, meetingErr := b.analyze(ctx, meeting)
		ofEmpty, err := b.analyze(ctx, empty)
		if err = errors.Join(odasErr, ringErr, meetingErr, err); err != nil {
			return err
		}
		peer, sound, whole = append(peer, ofODAS), append(sound, ofRing.cpu), append(whole, ofMeeting.cpu)
		busy, idle = append(busy, ofMeeting.own), append(idle, ofEmpty.own)
	}

	heading("Input", "CPU (s/s)", "Ratio", "Target")
	compare := func(name string, costs []float64, rival string, rivals []float64, most float64) {
		cost, against := quantile(0.5, costs), " | "
		if other := quantile(0.5, rivals); other > 0 {
			against = fmt.Sprintf("%.2f of %s | %s", cost/other, rival, verdict(cost/other, most))
		}
		row("%s | %.4f | %s", name, cost, against)
	}
	if b.ODAS != "" {
		row("ODAS, a ring of 8 | %.4f | | ", quantile(0.5, peer))
	}
	compare("The same ring", sound, "ODAS", peer, 0.25)
	compare("A meeting, every cue, with the decoder", whole, "ODAS", peer, 1.25)
	row("The meeting, decoder aside | %.4f | | ", quantile(0.5, busy))
	compare("A silent, still room, decoder aside", idle, "the meeting", busy, 0.5)
	return nil
}
