package rtsp

import (
	"bytes"
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"

	"talkerd/internal/input/source"
)

// The smallest H.264 pictures that the assembler tells apart.
var keyframe, laterFrame = []byte{0x65, 0x80}, []byte{0x41, 0x80}

func assemblerOf(ctx context.Context, coding format.Format) *assembler {
	return newAssembler(ctx, coding, slog.New(slog.DiscardHandler))
}

func TestAFrameIsPassedOnWholeAndAsSoonAsItsEndIsSure(t *testing.T) {
	const frames, slices = 5, 3
	for name, c := range map[string]struct {
		marked func(slice int) bool
		queued int
	}{
		"the last slice": {func(slice int) bool { return slice == slices-1 }, frames},
		"each slice":     {func(int) bool { return true }, frames - 1},
		"no slice":       {func(int) bool { return false }, frames - 1},
	} {
		a := assemblerOf(t.Context(), &format.H264{})
		for i := range frames * slices {
			packet := &rtp.Packet{Header: rtp.Header{Marker: c.marked(i % slices), SequenceNumber: uint16(i), Timestamp: uint32(i / slices * 3600)}, Payload: keyframe}
			if i%slices > 0 {
				packet.Payload = []byte{keyframe[0], 0x40}
			}
			a.add(packet, time.Now())
		}
		if len(a.queue) != c.queued {
			t.Errorf("with a marker on %s, %d frames were queued, want %d", name, len(a.queue), c.queued)
		}
		for len(a.queue) > 0 {
			if frame := <-a.queue; bytes.Count(frame.Data, keyframe[:1]) != slices {
				t.Errorf("with a marker on %s, a frame is %x", name, frame.Data)
			}
		}
	}
}

func TestEveryFrameThatASlowDecoderMissesIsCounted(t *testing.T) {
	lost := 0
	a := assemblerOf(source.WithTrace(t.Context(), source.Trace{Lost: func() { lost++ }, Clock: func(time.Duration, float64) {}}), &format.H264{PacketizationMode: 1})
	const joinedAt, sent = 5, 200
	for i := joinedAt; i < sent; i++ {
		packet := &rtp.Packet{Header: rtp.Header{Marker: true, SequenceNumber: uint16(i), Timestamp: uint32(3600 * i)}, Payload: laterFrame}
		if i%10 == 0 {
			packet.Payload = keyframe
		}
		a.add(packet, time.Now())
	}
	if len(a.queue) != queuedFrames || lost != sent-10-queuedFrames {
		t.Errorf("of the %d frames from the first keyframe on, %d were queued and %d counted as lost", sent-10, len(a.queue), lost)
	}
}

// Each line of the input is a packet: a byte of flags and steps, then the payload.
func FuzzAnyPacketsGiveWholeFrames(f *testing.F) {
	f.Add(false, []byte("\x05\x67B\n\x01\x68C\n\x00\x7c\x85one\n\x01\x7c\x45two\n\x07\x41later"))
	f.Add(true, []byte("\x05\x40\x01V\n\x01\x26\x01key\n\x04\x60\x01\x00\x03\x02\x01a"))
	f.Fuzz(func(t *testing.T, h265 bool, packets []byte) {
		var coding format.Format = &format.H264{PacketizationMode: 1}
		if h265 {
			coding = &format.H265{}
		}
		a := assemblerOf(t.Context(), coding)
		var header rtp.Header
		for packet := range bytes.SplitSeq(packets, []byte("\n")) {
			if len(packet) == 0 {
				continue
			}
			header.Marker = packet[0]&1 != 0
			header.SequenceNumber += 1 + uint16(packet[0]>>1&1)
			header.Timestamp += uint32(int8(packet[0])>>2) * 30000
			arrived := time.Now()
			a.add(&rtp.Packet{Header: header, Payload: packet[1:]}, arrived)
			for len(a.queue) > 0 {
				if frame := <-a.queue; len(frame.Data) > 0 && !bytes.HasPrefix(frame.Data, []byte{0, 0, 0, 1}) || frame.Captured.After(arrived) {
					t.Errorf("a packet at %v gave %+v", arrived, frame)
				}
			}
		}
	})
}
