// Package rtsp receives a network camera's H.264 or H.265 video over TCP, and
// has it decoded. The login never leaves this process: the decoder is given
// coded frames, not the address.
package rtsp

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
	"golang.org/x/sync/errgroup"

	"talkerd/internal/input/media"
	"talkerd/internal/input/source"
	"talkerd/picture"
)

// Camera is a source.Camera. Each Run makes a connection of its own.
type Camera struct {
	// URL is an rtsp:// or rtsps:// address with no login in it.
	URL                string
	Username, Password string
	// TLS is nil to trust the system's authorities.
	TLS *tls.Config
	Log *slog.Logger
}

// Run implements source.Camera.
func (c Camera) Run(ctx context.Context, deliver func(*picture.Picture, time.Time)) error {
	ctx, watchdog := source.Watch(ctx, source.StartLimit)
	defer watchdog.Stop()
	return source.Failure(ctx, source.Name(c.URL), explain(c.run(ctx, watchdog, deliver)))
}

func (c Camera) run(ctx context.Context, watchdog source.Watchdog, deliver func(*picture.Picture, time.Time)) error {
	address, err := base.ParseURL(c.URL)
	if err != nil {
		return errors.New("not an RTSP address; write it like rtsp://camera.example/stream2")
	}
	if c.Username != "" {
		address.User = url.UserPassword(c.Username, c.Password)
	}

	group, ctx := errgroup.WithContext(ctx)
	client := &gortsplib.Client{
		Scheme: address.Scheme, Host: address.Host, UserAgent: "talkerd", TLSConfig: c.TLS,
		Protocol:    new(gortsplib.ProtocolTCP),
		DialContext: dialUntil(ctx),
		// The assembler sees lost packets for itself. Left unset, these two would print.
		OnPacketsLost: func(uint64) {},
		OnDecodeError: func(err error) { c.Log.Debug("a packet from the camera is damaged", "error", err) },
	}
	if err := client.Start(); err != nil {
		return err
	}
	defer client.Close()

	session, _, err := client.Describe(address)
	if err != nil {
		return err
	}
	video, err := findVideo(session)
	if err != nil {
		return err
	}
	if _, err := client.Setup(session.BaseURL, video.media, 0, 0); err != nil {
		return err
	}
	frames := newAssembler(ctx, video, c.Log)
	client.OnPacketRTP(video.media, video.format, func(packet *rtp.Packet) {
		watchdog.Expect(source.SilenceLimit)
		frames.add(packet, time.Now())
	})
	if _, err := client.Play(nil); err != nil {
		return err
	}

	group.Go(client.Wait)
	group.Go(func() error {
		defer client.Close()
		return media.Decode(ctx, video.codec, frames.queue, deliver, c.Log)
	})
	return group.Wait()
}

// dialUntil makes connections that close when ctx ends, which frees the client
// from any wait on a camera that has frozen.
func dialUntil(ctx context.Context) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { conn.Close() })
		}
		return conn, err
	}
}

// explain adds the remedy to the camera's refusals.
func explain(err error) error {
	if refusal, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok {
		return source.Refusal(int(refusal.Code))
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); unreachable || untrusted {
		return source.Unreachable(err)
	}
	return err
}
