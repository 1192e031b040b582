package rtsp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"

	"talkerd/internal/input/media"
	"talkerd/internal/input/remote"
)

// plainRefusals are those that any other client would get too.
var plainRefusals = []base.StatusCode{
	base.StatusUnauthorized, base.StatusForbidden, base.StatusNotFound, base.StatusNotEnoughBandwidth, base.StatusServiceUnavailable,
}

// session is an RTSP client that logs in with a remote.Login, as the library's own knows only the oldest digest.
type session struct {
	*gortsplib.Client
	address *base.URL

	mu     sync.Mutex
	status base.StatusCode // of the latest answer, or 0
	again  bool            // that answer asked for a login
}

// newSession returns a session that calls answered at the camera's first answer.
func newSession(ctx context.Context, camera remote.Endpoint, transport gortsplib.Protocol, answered func(), log *slog.Logger) (*session, error) {
	address, err := base.ParseURL(camera.URL)
	if err != nil {
		return nil, errors.New("not an RTSP address; write it like rtsp://camera.example/stream2")
	}
	s, login := &session{address: address}, camera.NewLogin()
	s.Client = &gortsplib.Client{
		Scheme: address.Scheme, Host: address.Host, UserAgent: "talkerd", TLSConfig: camera.Trust(),
		Protocol: &transport, AnyPortEnable: true, DialContext: dialUntil(ctx),
		// The caller's watchdog is to give up first.
		ReadTimeout: 2 * media.KeyframeLimit, InitialUDPReadTimeout: 2 * media.KeyframeLimit,
		OnRequest: func(request *base.Request) {
			if answer := login.Authorization(string(request.Method), request.URL.String()); answer != "" {
				request.Header["Authorization"] = base.HeaderValue{answer}
			}
		},
		OnResponse: func(response *base.Response) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.status == 0 {
				answered()
			}
			s.status = response.StatusCode
			s.again = s.status == base.StatusUnauthorized && login.Demanded(response.Header["WWW-Authenticate"])
		},
		// The assembler sees lost packets for itself. Left unset, these two would print.
		OnPacketsLost: func(uint64) {},
		OnDecodeError: func(err error) { log.Debug("a packet from the camera is damaged", "error", err) },
	}
	return s, s.Start()
}

// describe returns what the camera offers, and that as text.
func (s *session) describe() (offer *description.Session, text []byte, err error) {
	err = s.ask(errors.ErrUnsupported, func() (err error) {
		var response *base.Response
		if offer, response, err = s.Describe(s.address); err == nil {
			text = response.Body
		}
		return err
	})
	return offer, text, err
}

func (s *session) setup(baseURL *base.URL, track *description.Media) error {
	return s.ask(errTransport, func() error {
		_, err := s.Setup(baseURL, track, 0, 0)
		return err
	})
}

func (s *session) play() error {
	return s.ask(errors.ErrUnsupported, func() error {
		_, err := s.Play(nil)
		return err
	})
}

// ask makes a request, again if a login is demanded. A failure of a camera
// that answers, other than a plain refusal, wraps misunderstood.
func (s *session) ask(misunderstood error, request func() error) error {
	// The library sends OPTIONS before DESCRIBE, and each may meet a challenge.
	const mostAttempts = 3
	for attempt := 1; ; attempt++ {
		err := request()
		s.mu.Lock()
		status, again := s.status, s.again
		s.mu.Unlock()
		_, refused := errors.AsType[liberrors.ErrClientBadStatusCode](err)
		_, broken := errors.AsType[*net.OpError](err)
		switch {
		case err == nil || status == 0 || broken || !refused && status >= base.StatusMovedPermanently && status < base.StatusBadRequest:
			return err
		case refused && again && attempt < mostAttempts:
		case refused && slices.Contains(plainRefusals, status):
			return remote.Status(status)
		default:
			return fmt.Errorf("%w: %T, after status %d", misunderstood, err, status) // The library's own words may hold the address.
		}
	}
}

// dialUntil makes connections that cannot be read once ctx ends. That frees the
// client from any wait on a camera that has frozen, and lets it say TEARDOWN.
func dialUntil(ctx context.Context) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })
		}
		return conn, err
	}
}
