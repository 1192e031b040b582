package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	toolkit "github.com/prometheus/exporter-toolkit/web"

	"talkerd/config"
)

// Bounds on what clients can cost the daemon.
const (
	mostConnections = 128
	mostHeader      = 16 << 10
	patience        = 10 * time.Second
	idle            = 2 * time.Minute
)

// Serve listens as the settings say, calls listening with its URL, and serves until ctx ends.
func Serve(ctx context.Context, settings config.HTTP, handler http.Handler, log *slog.Logger, listening func(url string)) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("%w; give each room on this host its own http.listen", err)
	}
	defer listener.Close()
	listening(settings.Scheme() + "://" + listener.Addr().String())
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: mostHeader, ConnState: limitConnections(),
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: idle,
		// Every port scan fails a handshake.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err = toolkit.Serve(listener, server, &toolkit.FlagConfig{WebConfigFile: &settings.WebConfig}, slog.New(problemsOnly{log.Handler()}))
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// limitConnections returns a hook that hangs up on each connection past the limit.
func limitConnections() func(net.Conn, http.ConnState) {
	var open atomic.Int32
	return func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed || state == http.StateHijacked {
			open.Add(-1)
		} else if state == http.StateNew && open.Add(1) > mostConnections {
			_ = conn.Close()
		}
	}
}

// problemsOnly leaves out the toolkit's greetings, which the daemon's status repeats.
type problemsOnly struct{ slog.Handler }

func (h problemsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
