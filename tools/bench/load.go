package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"talkerd/fusion"
	"talkerd/internal/output/journal"
	"talkerd/internal/output/metrics"
)

// load measures a daemon with a full journal, alone and with viewers, and times its answers.
func (b *bench) load(ctx context.Context) error {
	const room, viewers, spell = "load", 10, 20 * time.Second
	meeting, err := b.meeting(ctx)
	if err = errors.Join(err, fillJournal(filepath.Join(b.stateDir(), room))); err != nil {
		return err
	}
	k, err := b.startBroker(ctx)
	if err != nil {
		return err
	}
	defer k.stop()
	d, err := b.startDaemon(ctx, k, meeting, room)
	if err != nil {
		return err
	}
	defer d.kill()

	heading("A meeting, with a month of journal", "Own CPU (s/s)", "Time (ms)", "Peak memory (MB)")
	row("Start to the first frame | | %.0f | ", 1000*d.ready)
	for _, load := range []struct {
		name    string
		streams []string
	}{{"Unwatched", nil}, {"Ten viewers", []string{"/api/stream"}}, {"Ten viewers of the picture too", []string{"/api/stream", "/api/picture.mjpeg"}}} {
		used, err := d.watchViewed(ctx, spell, slices.Repeat(load.streams, viewers))
		if err != nil {
			return err
		}
		row("%s | %.4f | | %.0f", load.name, used.own, used.peak)
	}

	weeksAgo := time.Now().AddDate(0, 0, -28).UTC().Format(time.RFC3339)
	for _, ask := range [][2]string{
		{"`/metrics`", "/metrics"}, {"The last hour's turns", "/api/turns"},
		{"10,000 turns", "/api/turns?from=" + weeksAgo}, {"An hour's turns, four weeks ago", "/api/turns?to=" + weeksAgo},
	} {
		var times []float64
		for range rounds {
			asked := time.Now()
			if err := d.get(ctx, io.Discard, ask[1]); err != nil {
				return err
			}
			times = append(times, time.Since(asked).Seconds())
		}
		used, _, err := d.used()
		if err != nil {
			return err
		}
		row("%s | | %.1f | %.0f", ask[0], 1000*quantile(0.5, times), used.peak)
	}
	return nil
}

// watchViewed is watch, while a viewer reads the stream at each path.
func (d *daemon) watchViewed(ctx context.Context, duration time.Duration, paths []string) (usage, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var viewers sync.WaitGroup
	defer viewers.Wait()
	defer stop(nil)
	for _, path := range paths {
		viewers.Go(func() { stop(errors.Join(fmt.Errorf("%s ended", path), d.get(ctx, io.Discard, path))) })
	}
	used, err := d.watch(ctx, duration)
	return used, cmp.Or(context.Cause(ctx), err)
}

// fillJournal writes into a room's folder as many published events as a journal keeps, over as long as it keeps them.
func fillJournal(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	room, keep := filepath.Base(dir), journal.DefaultRetention()
	j := journal.Open(journal.Options{Room: room, Path: filepath.Join(dir, journal.FileName), Metrics: metrics.New(room), Log: slog.Default()})
	defer j.Close()
	frame := fusion.Frame{Speaking: true, Speaker: "a-1", X: fusion.Measured(2.41), Y: fusion.Measured(3.52), Sigma: fusion.Measured(0.06), Confidence: 0.9}
	for i := range keep.Events {
		j.Append(fusion.Event{
			V: fusion.EventVersion, Type: []fusion.EventType{fusion.New, fusion.End}[i%2], ID: fmt.Sprint("a-t", i/2), Frame: frame,
			Time: time.Now().Add(-keep.Age / time.Duration(keep.Events) * time.Duration(keep.Events-i-1)),
		})
		if done := i + 1; done%1000 == 0 {
			j.Sync()
			j.Published(done)
		}
	}
	return j.Fault()
}
