package testrig

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pion/rtp"
)

// Track is a stream as ffmpeg sends it over RTP. A test may alter it.
type Track struct {
	// SDP describes it, with port 0.
	SDP     string
	Packets []*rtp.Packet
}

// NewTrack has ffmpeg make a track, from arguments that give an input and a coding.
func NewTrack(tb testing.TB, args ...string) Track {
	tb.Helper()
	folder, err := os.MkdirTemp("", "rtp") //nolint:usetesting // A test's own folder can be too long a path for a socket.
	if err != nil {
		tb.Fatal(err)
	}
	defer os.RemoveAll(folder)
	socket := filepath.Join(folder, "socket")
	listener, err := net.Listen("unixpacket", socket) // Unlike UDP, it loses nothing.
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	received := make(chan []*rtp.Packet, 1)
	go func() { received <- receiveRTP(listener) }()
	sdp := FFmpeg(tb, append(args, "-f", "rtp", "-rtpflags", "skip_rtcp", "-packetsize", "1200", "-type", "seqpacket", "unix:"+socket)...)
	return Track{regexp.MustCompile(`(?s)v=0.*\r\n`).FindString(string(sdp)), <-received}
}

func receiveRTP(listener net.Listener) (packets []*rtp.Packet) {
	conn, err := listener.Accept()
	if err != nil {
		return nil
	}
	defer conn.Close()
	for data := make([]byte, 1500); ; {
		n, err := conn.Read(data)
		packet := &rtp.Packet{}
		if err != nil || packet.Unmarshal(slices.Clone(data[:n])) != nil {
			return packets
		}
		packets = append(packets, packet)
	}
}

// Play sends each packet when it is due, until they or ctx end.
func (t Track) Play(ctx context.Context, send func(packet []byte)) {
	rate := float64(ticksPerSecond)
	if stated := regexp.MustCompile(`a=rtpmap:\d+ [\w-]+/(\d+)`).FindStringSubmatch(t.SDP); stated != nil {
		rate, _ = strconv.ParseFloat(stated[1], 64)
	}
	began := time.Now()
	for _, packet := range t.Packets {
		due := float64(int32(packet.Timestamp-t.Packets[0].Timestamp)) / rate
		time.Sleep(time.Until(began.Add(time.Duration(due * float64(time.Second)))))
		data, err := packet.Marshal()
		if err != nil || ctx.Err() != nil {
			return
		}
		send(data)
	}
}
