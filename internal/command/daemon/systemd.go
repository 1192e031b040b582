package daemon

import (
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// notify tells systemd of a change. Without systemd it does nothing, and a
// message that is lost shows there as a timeout.
func notify(message string) { _, _ = systemd.SdNotify(false, message) }

// watchdogTicks ticks often enough to feed systemd's watchdog, or never if there is none.
func watchdogTicks() <-chan time.Time {
	limit, _ := systemd.SdWatchdogEnabled(false)
	return time.Tick(limit / 3)
}
