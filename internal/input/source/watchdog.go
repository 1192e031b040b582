package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// How long a live source may give nothing before it is given up.
const (
	// StartLimit allows for starting a process, connecting and opening a device on a busy host.
	StartLimit = 8 * time.Second
	// SilenceLimit applies once data flows.
	SilenceLimit = 3 * time.Second
)

// ErrSilent is why a watchdog ends its context.
var ErrSilent = errors.New("no data is coming")

// Watchdog ends a context when the data that it expects does not come. Drivers,
// decoders and sockets all have ways to hang without an error.
type Watchdog struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

// Watch returns a context that ends with the cause ErrSilent unless Expect is called within the limit.
func Watch(ctx context.Context, limit time.Duration) (context.Context, Watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, Watchdog{time.AfterFunc(limit, func() { cancel(ErrSilent) }), cancel}
}

// Expect says that data came, and that more must within the limit.
func (w Watchdog) Expect(limit time.Duration) { w.timer.Reset(limit) }

// Stop ends the watch, and its context.
func (w Watchdog) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// Failure is what Run returns when the live source called name has stopped with
// err. If ctx has ended, then that is the real reason. It is never io.EOF,
// which only a recording may return.
func Failure(ctx context.Context, name string, err error) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	switch {
	case errors.Is(err, ErrSilent):
		return fmt.Errorf("%s: %w; check that it is connected and switched on", name, err)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: the stream ended", name)
	default:
		return fmt.Errorf("%s: %w", name, err)
	}
}
