package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"talkerd/internal/input/source"
	"talkerd/internal/output/metrics"
)

// quiet is how long a source may deliver nothing before it counts as offline. Each
// source has its own watchdog, which gives up later and says more.
const quiet = 3 * time.Second

var (
	errStarting = errors.New("starting")
	errQuiet    = fmt.Errorf("nothing has arrived for over %v", quiet)
)

// feed runs one source and knows whether it is delivering.
type feed struct {
	// live is false for a recording, which is played once.
	live                        bool
	received, dropped, failures prometheus.Counter
	lastReceived, offset, drift prometheus.Gauge

	mu      sync.Mutex
	last    time.Time // of the latest delivery, or of the first attempt
	failure error     // since then
}

func newFeed(name part, live bool, m *metrics.Metrics) *feed {
	label := string(name)
	return &feed{
		live: live, received: m.Received.WithLabelValues(label), dropped: m.Dropped.WithLabelValues(label),
		failures: m.Failures.WithLabelValues(label), lastReceived: m.LastReceived.WithLabelValues(label),
		offset: m.ClockOffset.WithLabelValues(label), drift: m.ClockDrift.WithLabelValues(label),
		last: time.Now(), failure: errStarting,
	}
}

// run keeps a live source going until ctx ends. For a recording it returns how that ended.
func (f *feed) run(ctx context.Context, play func(context.Context) error) error {
	ctx = source.WithTrace(ctx, source.Trace{Lost: f.dropped.Inc, Clock: func(offset time.Duration, drift float64) {
		f.offset.Set(offset.Seconds())
		f.drift.Set(drift)
	}})
	if f.live {
		supervise(ctx, play, f.fail)
		return nil
	}
	switch err := play(ctx); {
	case errors.Is(err, io.EOF):
		f.setFailure(errors.New("the recording has ended"))
	case ctx.Err() == nil:
		f.fail(err)
		return err
	}
	return nil
}

// delivered notes that the source has just given a block or a picture.
func (f *feed) delivered() {
	f.received.Inc()
	f.lastReceived.SetToCurrentTime()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last, f.failure = time.Now(), nil
}

// reset is for a source that was closed on purpose, and may be opened again.
func (f *feed) reset() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last, f.failure = time.Now(), errStarting
}

func (f *feed) fail(err error) {
	f.failures.Inc()
	f.setFailure(err)
}

func (f *feed) setFailure(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failure = err
}

// trouble returns why the source is not delivering, or nil.
func (f *feed) trouble() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if (f.failure == nil || errors.Is(f.failure, errStarting)) && time.Since(f.last) > quiet {
		return errQuiet
	}
	return f.failure
}
