package daemon

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"talkerd/internal/input/source"
)

const (
	// The wait before a retry doubles from firstWait to longestWait, which lets
	// whatever comes back be in use again within ten seconds.
	firstWait, longestWait = 250 * time.Millisecond, 4 * time.Second
	// loginWait follows a refused login.
	loginWait = time.Minute
	// steady is how long an attempt must last for the next failure to count as a first.
	steady = 30 * time.Second
)

// supervise keeps attempt running until ctx ends, and tells failed why each one stopped.
func supervise(ctx context.Context, attempt func(context.Context) error, failed func(error)) {
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		began := time.Now()
		err := attempt(ctx)
		if ctx.Err() != nil {
			return
		}
		failed(err)
		lasted := time.Since(began)
		if lasted >= steady {
			wait = firstWait
		}
		// An attempt that hung has done its waiting.
		// The jitter keeps a building's rooms from all calling on a restarted broker at once.
		pause := max(wait-lasted, firstWait) + rand.N(wait/4)
		if errors.Is(err, source.ErrLoginRefused) {
			pause = loginWait
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
