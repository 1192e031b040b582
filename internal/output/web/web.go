// Package web is the daemon's HTTP side. Metrics and health answer anyone who
// can reach them; everything else is behind the guard.
package web

import (
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"talkerd/config"
)

// mostScrapes bounds the requests for metrics that are under way.
const mostScrapes = 4

// Handler serves /metrics and /healthz, and passes every other request that the
// guard admits to site. hearing is false while sound is lost.
func Handler(settings config.HTTP, metrics prometheus.Gatherer, hearing func() bool, site http.Handler) http.Handler {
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
	mux.Handle("/", guard{settings, site, make(chan struct{}, mostViewers)})
	return mux
}
