package fusion

// run measures how long a value has stayed the same.
type run struct {
	value string
	since float64
	going bool
}

// hold notes that the frame ending at t shows value, and returns for how many seconds frames have.
func (r *run) hold(value string, t float64) float64 {
	if !r.going || value != r.value {
		*r = run{value: value, since: t - FramePeriod, going: true}
	}
	return t - r.since + tick
}

// latch is a flag that turns on when its input has charged it, and off when it has run down.
type latch struct {
	on     bool
	charge float64
}

// follow takes in a frame. Charging fully takes rise seconds, and running down takes fall.
func (l *latch) follow(on bool, rise, fall float64) {
	if on {
		l.charge = min(l.charge+FramePeriod/rise+tick, 1)
	} else {
		l.charge = max(l.charge-FramePeriod/fall-tick, 0)
	}
	l.on = l.charge == 1 || l.on && l.charge > 0
}
