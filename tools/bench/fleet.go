package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// mostDelay is how late, in seconds, a room that is held may ever be. A daemon sheds
// pictures from that delay on, and drops sound from six times as much.
const mostDelay = 0.5

// fleet runs ever more daemons at once against one broker, each on the meeting.
func (b *bench) fleet(ctx context.Context) error {
	meeting, err := b.meeting(ctx)
	if err != nil {
		return err
	}
	k, err := b.startBroker(ctx)
	if err != nil {
		return err
	}
	defer k.stop()
	heading("Rooms", "Cores busy", "Memory a room (MB)", "Median delay (ms)", "99% (ms)", "Worst (ms)", "Blocks dropped", "Held")
	for _, rooms := range b.Rooms {
		if held, err := b.hold(ctx, k, meeting, rooms); err != nil || !held {
			return err
		}
	}
	return nil
}

// hold starts so many daemons, one after another, and measures them once all run.
func (b *bench) hold(ctx context.Context, k *broker, r recording, rooms int) (held bool, err error) {
	const spell = 40 * time.Second
	empty, err := surveyHost()
	if err != nil {
		return false, err
	}
	var daemons []*daemon
	for i := range rooms {
		d, err := b.startDaemon(ctx, k, r, fmt.Sprintf("room-%d-of-%d", i+1, rooms))
		if err != nil {
			return false, err
		}
		defer d.kill()
		daemons = append(daemons, d)
	}
	began := time.Now()
	before, beforeErr := surveyHost()
	_, watchErr := daemons[0].watch(ctx, spell)
	after, err := surveyHost()
	if err = errors.Join(beforeErr, watchErr, err); err != nil {
		return false, err
	}

	var delays []float64
	var dropped float64
	for _, d := range daemons {
		deliveries, late, heardErr := k.heard(d.room)
		blocks, err := d.metric(ctx, `talkerd_source_dropped_frames_total{source="audio"}`)
		if err = errors.Join(heardErr, err); err != nil {
			return false, err
		}
		dropped += blocks
		for i, delivery := range deliveries {
			if delivery.arrived.After(began) && delivery.arrived.Before(began.Add(spell)) {
				delays = append(delays, late[i])
			}
		}
	}
	if len(delays) == 0 {
		return false, errors.New("nobody spoke")
	}
	held = dropped == 0 && slices.Max(delays) < mostDelay
	row("%d | %.2f | %.0f | %.0f | %.0f | %.0f | %.0f | %t", rooms, (after.busy-before.busy)/spell.Seconds(), (empty.free-after.free)/float64(rooms),
		1000*quantile(0.5, delays), 1000*quantile(0.99, delays), 1000*slices.Max(delays), dropped, held)
	return held, nil
}

// host is the CPU seconds that the whole machine has been busy for, and the megabytes that it has available.
type host struct{ busy, free float64 }

func surveyHost() (host, error) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return host{}, err
	}
	stat, statErr := fs.Stat()
	memory, err := fs.Meminfo()
	if err = errors.Join(statErr, err); err != nil {
		return host{}, err
	}
	cpu := stat.CPUTotal
	return host{cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ, float64(*memory.MemAvailableBytes) / megabyte}, nil
}
