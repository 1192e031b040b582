// Package web serves the daemon's metrics and health over HTTP.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Bounds on what clients can cost the daemon.
const (
	mostScrapes = 4
	mostHeader  = 16 << 10
	patience    = 10 * time.Second
	idle        = 2 * time.Minute
)

// Handler serves /metrics and /healthz. hearing reports whether sound is arriving.
func Handler(metrics prometheus.Gatherer, hearing func() bool) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{MaxRequestsInFlight: mostScrapes}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if !hearing() {
			http.Error(w, "audio is offline", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return mux
}

// Serve listens on address, calls listening with the address that it got, and serves until ctx ends.
func Serve(ctx context.Context, address string, handler http.Handler, listening func(net.Addr)) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; give each room on this host its own http.listen", err)
	}
	listening(listener.Addr())
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: mostHeader,
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: idle,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
