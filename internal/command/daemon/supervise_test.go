package daemon

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"talkerd/internal/input/remote"
	"talkerd/internal/input/source"
)

func TestARefusedLoginIsTriedOnlyOnceAMinute(t *testing.T) {
	for status, seldom := range map[int]bool{http.StatusUnauthorized: true, http.StatusForbidden: true, http.StatusServiceUnavailable: false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 290*time.Second)
			defer cancel()
			tries := 0
			supervise(ctx, func(ctx context.Context) error {
				return source.Failure(ctx, "the camera", remote.Endpoint{}.Explain(remote.Status(status)))
			}, func(error) { tries++ })
			if seldom && tries != 5 || !seldom && tries < 58 {
				t.Errorf("status %d was tried %d times in five minutes", status, tries)
			}
		})
	}
}
