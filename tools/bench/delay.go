package main

import (
	"context"
	"errors"
	"slices"

	"talkerd/fusion"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/simulator"
)

// delay times one daemon, as a subscriber sees it. Four people take turns, with silence between them.
func (b *bench) delay(ctx context.Context) error {
	const turns, talk, pause = 16, 2.0, 2.03 // seconds; the odd pause moves the onsets through the frame
	scene := b.conversation(turns*(talk+pause)+5, 4)
	for i := range scene.People {
		scene.People[i].Talks = nil
	}
	var starts []float64
	for i := range turns {
		start, person := 2+float64(i)*(talk+pause), &scene.People[i%len(scene.People)]
		starts, person.Talks = append(starts, start), append(person.Talks, simulator.Span{Start: start, End: start + talk})
	}
	r, err := b.simulate(ctx, scene)
	if err != nil {
		return err
	}
	k, err := b.startBroker(ctx)
	if err != nil {
		return err
	}
	defer k.stop()
	d, err := b.startDaemon(ctx, k, r, "delay")
	if err != nil {
		return err
	}
	defer d.kill()
	used, watchErr := d.watch(ctx, source.Seconds(r.seconds-3))
	deliveries, delays, err := k.heard(d.room)
	if err = errors.Join(watchErr, err); err != nil {
		return err
	}

	var onsets []float64
	for _, start := range starts {
		onset := talk // if the turn is missed
		if i := slices.IndexFunc(deliveries, func(d delivery) bool { return d.Type == fusion.New && d.T > start }); i >= 0 {
			onset = min(onset, deliveries[i].T+delays[i]-start)
		}
		onsets = append(onsets, onset)
	}
	heading("One daemon", "Measured", "Target")
	row("Capture to the subscriber, median (ms) | %.1f | ", 1000*quantile(0.5, delays))
	row("The same, 99%% of %d messages (ms) | %.1f | %s", len(delays), 1000*quantile(0.99, delays), verdict(1000*quantile(0.99, delays), 50))
	row("Speech onset to `new`, median of %d (s) | %.2f | %s", turns, quantile(0.5, onsets), verdict(quantile(0.5, onsets), 0.35))
	row("Start to the first frame (s) | %.2f | %s", d.ready, verdict(d.ready, 1))
	row("Peak memory (MB) | %.0f | %s", used.peak, verdict(used.peak, 80))
	return nil
}
