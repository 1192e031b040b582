package testrig

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"
)

// The camera's login. The password has every character that trips up an address.
const (
	CameraUsername = "viewer"
	CameraPassword = "p@ss#/%23@"
)

// CameraOptions describe a camera and its habits.
type CameraOptions struct {
	// Videos are played one after another, round and round. They may differ in size.
	Videos []string
	// H265 is for a camera that does not send H.264.
	H265 bool
	// BFrames sends frames out of the order in which they are shown.
	BFrames bool
	// ParametersInSDP keeps H.264's SPS and PPS out of the stream.
	ParametersInSDP bool
	// Unmarked leaves the marker bit off the last packet of each frame.
	Unmarked bool
	// Pace is how fast frames really come, next to what their timestamps claim. 0 means 1.
	Pace float64
	// TLS makes it an RTSPS camera.
	TLS *tls.Config
}

// Camera is an RTSP server on loopback that demands the login above, by digest.
type Camera struct {
	// URL is its address, without the login.
	URL string

	cable
	options        CameraOptions
	server         *gortsplib.Server
	stream         *gortsplib.ServerStream
	stop           func()
	rewind, frozen atomic.Bool
	lose           atomic.Bool
}

// NewCamera switches a camera on. It plays whether or not anyone watches.
func NewCamera(tb testing.TB, options CameraOptions) *Camera {
	tb.Helper()
	var frames []frame
	for _, path := range options.Videos {
		frames = append(frames, encodeClip(tb, path, options)...)
	}
	coding, encode, err := describe(frames, options)
	if err != nil {
		tb.Fatal(err)
	}

	c := &Camera{options: options, cable: cable{open: map[net.Conn]bool{}}}
	c.server = &gortsplib.Server{
		Handler: handler{c}, RTSPAddress: "127.0.0.1:0", AuthMethods: []auth.VerifyMethod{auth.VerifyMethodDigestMD5}, TLSConfig: options.TLS,
	}
	if err := c.server.Start(); err != nil {
		tb.Fatal(err)
	}
	c.URL = "rtsp://" + c.server.NetListener().Addr().String() + "/stream"
	if options.TLS != nil {
		c.URL = "rtsps" + c.URL[len("rtsp"):]
	}
	c.stream = &gortsplib.ServerStream{Server: c.server, Desc: &description.Session{
		Medias: []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{coding}}},
	}}
	if err := c.stream.Initialize(); err != nil {
		tb.Fatal(err)
	}

	ctx, cancel := context.WithCancel(tb.Context())
	var playing sync.WaitGroup
	playing.Go(func() {
		if err := c.play(ctx, frames, encode); err != nil {
			tb.Errorf("the camera broke: %v", err)
		}
	})
	c.stop = sync.OnceFunc(func() {
		cancel()
		playing.Wait()
		c.stream.Close()
		c.server.Close()
	})
	tb.Cleanup(c.stop)
	return c
}

type packetizer func(units [][]byte) ([]*rtp.Packet, error)

// describe returns the stream's format, moving parameter sets there from the frames if need be.
func describe(frames []frame, options CameraOptions) (format.Format, packetizer, error) {
	const payloadType = 96
	if options.H265 {
		coding := &format.H265{PayloadTyp: payloadType}
		encoder, err := coding.CreateEncoder()
		return coding, encoder.Encode, err
	}
	coding := &format.H264{PayloadTyp: payloadType, PacketizationMode: 1}
	if options.ParametersInSDP {
		sets := map[h264.NALUType]*[]byte{h264.NALUTypeSPS: &coding.SPS, h264.NALUTypePPS: &coding.PPS}
		for i := range frames {
			frames[i].units = slices.DeleteFunc(frames[i].units, func(unit []byte) bool {
				set, found := sets[h264.NALUType(unit[0]&0x1f)]
				if found {
					*set = unit
				}
				return found
			})
		}
	}
	encoder, err := coding.CreateEncoder()
	return coding, encoder.Encode, err
}

func (c *Camera) play(ctx context.Context, frames []frame, encode packetizer) error {
	stamp := uint32(1<<32 - 2*ticksPerSecond) // It wraps round while a test watches.
	due := time.Now()
	for i := 0; ctx.Err() == nil; i = (i + 1) % len(frames) {
		if c.rewind.Swap(false) {
			i = 0
		}
		packets, err := encode(frames[i].units)
		if err != nil {
			return err
		}
		for _, packet := range packets {
			packet.Timestamp = stamp + uint32(frames[i].delay)
			packet.Marker = packet.Marker && !c.options.Unmarked
			if c.frozen.Load() || c.lose.Swap(false) {
				continue
			}
			if err := c.stream.WritePacketRTP(c.stream.Desc.Medias[0], packet); err != nil {
				return err
			}
		}
		stamp += uint32(frames[i].period)
		due = due.Add(time.Duration(float64(frames[i].period) / ticksPerSecond / cmp.Or(c.options.Pace, 1) * float64(time.Second)))
		time.Sleep(time.Until(due))
	}
	return nil
}

// Rewind makes the next frame the first of the first video. Timestamps run on.
func (c *Camera) Rewind() { c.rewind.Store(true) }

// Freeze stops the video, or lets it flow again. Connections stay open.
func (c *Camera) Freeze(frozen bool) { c.frozen.Store(frozen) }

// LosePacket drops the next packet.
func (c *Camera) LosePacket() { c.lose.Store(true) }

// SwitchOff closes every connection, and the port.
func (c *Camera) SwitchOff() { c.stop() }
