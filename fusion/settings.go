package fusion

// TurnSettings delay events, the state and zones, but never frames. They are in seconds.
type TurnSettings struct {
	// Announce is how long frames must show speech, from silence, before a turn starts.
	Announce float64
	// Switch is how long another talker, or another zone, must hold before the turn follows.
	Switch float64
	// End is how long frames must show silence before the turn ends.
	End float64
}

// DefaultTurnSettings announce a turn at once, outlast an "mm-hm", and bridge a breath between sentences.
func DefaultTurnSettings() TurnSettings { return TurnSettings{Announce: 0.1, Switch: 0.8, End: 1} }
