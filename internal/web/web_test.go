package web

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"talkerd/internal/metrics"
	"talkerd/internal/testrig"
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
		{"POST", "/metrics", true, 405, ""},
		{"GET", "/debug/pprof/", true, 404, ""},
	} {
		answer := httptest.NewRecorder()
		Handler(metrics.New("den").Registry, func() bool { return c.hearing }).ServeHTTP(answer, httptest.NewRequest(c.method, c.path, nil))
		if answer.Code != c.status || !strings.Contains(answer.Body.String(), c.body) {
			t.Errorf("%+v got %d: %s", c, answer.Code, answer.Body)
		}
	}
}

func TestABusyPortNamesItsKeyAndAStopIsNoError(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := Serve(ctx, "127.0.0.1:0", http.NotFoundHandler(), func(taken net.Addr) {
		testrig.WantError(t, Serve(ctx, taken.String(), nil, nil), "address already in use", "http.listen")
		stop()
	})
	if err != nil {
		t.Error(err)
	}
}
