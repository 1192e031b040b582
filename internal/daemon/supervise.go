package daemon

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	// The wait before a retry doubles from firstWait to longestWait, which lets
	// whatever comes back be in use again within ten seconds.
	firstWait, longestWait = 250 * time.Millisecond, 4 * time.Second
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
		select {
		case <-time.After(max(wait-lasted, firstWait) + rand.N(wait/4)):
		case <-ctx.Done():
			return
		}
	}
}
