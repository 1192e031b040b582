package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"talkerd/config"
	"talkerd/internal/output/metrics"
	"talkerd/internal/rig/testrig"
)

var (
	site  = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	quiet = slog.New(slog.DiscardHandler)
)

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		method, path string
		hearing      bool
		status       int
		body         string
	}{
		{"GET", "/healthz", true, 200, "ok"},
		{"HEAD", "/healthz", true, 200, ""},
		{"GET", "/healthz", false, 503, "audio is offline"},
		{"GET", "/metrics", false, 200, `talkerd_room_info{room="den"} 1`},
		{"POST", "/metrics", true, 403, ""},
		{"GET", "/", true, 403, "http.web_config"},
	} {
		answer := httptest.NewRecorder()
		Handler(config.HTTP{Listen: "0.0.0.0:8753"}, metrics.New("den").Registry, func() bool { return c.hearing }, site).ServeHTTP(answer, httptest.NewRequest(c.method, c.path, nil))
		if answer.Code != c.status || !strings.Contains(answer.Body.String(), c.body) {
			t.Errorf("%+v got %d: %s", c, answer.Code, answer.Body)
		}
	}
}

func TestABusyPortNamesItsKeyAndAStopIsNoError(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := Serve(ctx, config.HTTP{Listen: "127.0.0.1:0"}, site, quiet, func(taken string) {
		again := config.HTTP{Listen: strings.TrimPrefix(taken, "http://")}
		testrig.WantError(t, Serve(ctx, again, site, quiet, nil), "address already in use", "http.listen")
		stop()
	})
	if err != nil {
		t.Error(err)
	}
}
