package rtsp

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/pion/rtp"

	"talkerd/internal/input/media"
	"talkerd/internal/input/source"
)

// queuedFrames lets the decoder fall about two seconds behind, as it does while it starts.
const queuedFrames = 64

// assembler turns RTP packets into whole, decodable frames with capture times.
// After any loss it waits for a keyframe, since the smear of a damaged picture
// would look like motion.
type assembler struct {
	video *video
	log   *slog.Logger
	queue chan media.Frame

	started  bool
	sequence uint16 // of the last packet
	stamp    uint32 // of the last packet
	ticks    int64  // stamp, counted from the first without wrapping round
	partial  bool   // the depacketizer holds part of a frame
	damaged  bool   // that part follows a loss
	synced   bool   // every frame since a keyframe has been queued
	clock    *source.Clock
	joined   bool // a keyframe has come; the frames before it are no loss
	trace    source.Trace
}

func newAssembler(ctx context.Context, v *video, log *slog.Logger) *assembler {
	return &assembler{video: v, log: log, queue: make(chan media.Frame, queuedFrames), clock: source.NewClock(ctx), trace: source.TraceOf(ctx)}
}

func (a *assembler) add(packet *rtp.Packet, arrived time.Time) {
	before := a.ticks
	if a.started {
		a.ticks += int64(int32(packet.Timestamp - a.stamp))
		if packet.SequenceNumber != a.sequence+1 {
			a.damaged = true
			a.lose("a packet was lost")
		}
	}
	a.started, a.sequence, a.stamp = true, packet.SequenceNumber, packet.Timestamp

	units, err := a.video.unpack(packet)
	switch {
	case errors.Is(err, a.video.incomplete):
		a.partial = true
	case err != nil:
		a.damaged = true
		a.lose(err.Error())
	case a.partial && a.ticks != before:
		// A camera that marks no frame's end: this packet has begun the next one.
		a.frame(units, before, arrived)
	default:
		a.partial = false
		a.frame(units, a.ticks, arrived)
	}
}

func (a *assembler) frame(units [][]byte, ticks int64, arrived time.Time) {
	units = slices.DeleteFunc(units, func(unit []byte) bool { return len(unit) == 0 })
	for _, unit := range units {
		if slot := a.video.parameterSlot(unit[0]); slot >= 0 && slot < len(a.video.parameters) {
			a.video.parameters[slot] = unit
		}
	}
	stamp := source.Seconds(float64(ticks) / float64(a.video.format.ClockRate()))
	captured := a.clock.Captured(stamp, arrived)

	damaged := a.damaged
	a.damaged = false
	if !a.synced {
		if damaged || !a.video.isKeyframe(units) {
			if a.joined {
				a.trace.Lost()
			}
			return
		}
		units = slices.Concat(a.video.parameters, units)
		a.synced, a.joined = true, true
	}
	select {
	case a.queue <- media.Frame{Data: annexB(units), Captured: captured}:
	default:
		a.trace.Lost()
		a.lose("the decoder cannot keep up")
	}
}

func (a *assembler) lose(why string) {
	if a.synced {
		a.log.Debug("skipping video until the next keyframe", "reason", why)
	}
	a.synced = false
}

func annexB(units [][]byte) []byte {
	var data []byte
	for _, unit := range units {
		if len(unit) > 0 {
			data = append(append(data, 0, 0, 0, 1), unit...)
		}
	}
	return data
}
