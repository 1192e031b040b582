package source

import (
	"context"
	"time"
)

// Trace hears what a running source finds out about itself. As with net/http/httptrace,
// it travels in the context, and its functions may be called from any goroutine.
type Trace struct {
	// Lost is called for each picture, or each BlockTime of sound, that the source had to give up.
	Lost func()
	// Clock is told how far the source's clock has run ahead of this host's since
	// the source started, and that as a share of the time: 1e-4 is 100 ppm fast.
	Clock func(offset time.Duration, drift float64)
}

type traceKey struct{}

// WithTrace returns a context under which a source reports to trace, which has every function set.
func WithTrace(ctx context.Context, trace Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

// TraceOf returns the context's trace, or one that ignores everything.
func TraceOf(ctx context.Context) Trace {
	if trace, ok := ctx.Value(traceKey{}).(Trace); ok {
		return trace
	}
	return Trace{Lost: func() {}, Clock: func(time.Duration, float64) {}}
}

// SoundLoss returns a function, for one goroutine, that adds up stretches of
// lost sound and tells the context's Trace of each block's worth.
func SoundLoss(ctx context.Context) func(time.Duration) {
	trace, untold := TraceOf(ctx), BlockTime/2 // The half rounds to the nearest block.
	return func(lost time.Duration) {
		for untold += lost; untold >= BlockTime; untold -= BlockTime {
			trace.Lost()
		}
	}
}
