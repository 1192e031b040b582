package cluster

const (
	// breathHops without speech are a gap in which another may take the floor, though the hangover bridges it.
	breathHops = 7
	// The log odds against a change of speaker at each kind of boundary.
	followedCost = 12.0
	unbrokenCost = 7.0
	breathCost   = 3.5
	movedCost    = 3.0
	pausedCost   = 1.0
)

// Boundary says what lies between two frames of speech.
type Boundary int

// The boundaries, from the one at which a change of speaker is least likely.
const (
	// Followed frames are adjacent, and the array follows one source through them.
	Followed Boundary = iota
	// Unbroken frames are adjacent, with no place to go by.
	Unbroken
	// Breath is the same, but the speech starts again after a short gap.
	Breath
	// Paused frames have silence between them.
	Paused
	// Moved frames are adjacent, but on different tracks: another talker has cut in, or the array has slipped.
	Moved
)

// Between returns the boundary between a frame and the next with speech.
func Between(a, b *Frame) Boundary {
	placed := a.Place.Known && b.Place.Known
	switch {
	case b.Tick != a.Tick+1:
		return Paused
	case placed && a.Place.Track != b.Place.Track:
		return Moved
	case placed:
		return Followed
	case b.Quiet >= breathHops && b.Voice.Hops > 0:
		return Breath
	}
	return Unbroken
}

// Cost returns the log odds against a change of speaker at b.
func (b Boundary) Cost() float64 {
	return [...]float64{Followed: followedCost, Unbroken: unbrokenCost, Breath: breathCost, Paused: pausedCost, Moved: movedCost}[b]
}
