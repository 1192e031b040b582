// Package place is the transition model of people's places. Fixes go in, and
// out come the odds that one person made them, given the time between.
package place

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/human"
)

// The probability that someone has gone somewhere else between two turns close in time, for a sitter and for one who keeps to no seat.
const (
	Settled = 0.02
	Roaming = 0.7
)

const (
	// floorArea, in square metres, is where someone else could be: the used part of a meeting room.
	floorArea = 20
	// seatRange, in metres, turns a change of bearing into a move: a seat's distance from a table array.
	seatRange = 1.2
	// Between two of their turns, most people only lean, by leanMetres, and shiftShare shift their chair or their feet, by shiftMetres.
	leanMetres, shiftMetres, shiftShare = 0.1, 0.45, 0.04
	// returnShare of moves are back to the place before.
	returnShare = 0.5
	// strollMetres bounds how far a walker is expected to get before they speak again.
	strollMetres = 1.5
	// People keep their place for meetingSeconds on average while the talk goes on, and for idleSeconds once it has stopped.
	meetingSeconds, idleSeconds = 3600, 240
	// A new track is on an echo or a noise with the probability firstDoubt. That
	// falls by e with each doubtFrames for which it is followed, down to lastDoubt.
	firstDoubt, doubtFrames, lastDoubt = 0.12, 3.0, 0.001
)

// Clock is a moment, in seconds: all that have passed, with gaps in the input, and those of them in which the room was idle.
type Clock struct{ Elapsed, Idle float64 }

// Stays returns the probability that nothing between two moments has made someone leave.
func (c Clock) Stays(other Clock) float64 {
	return math.Exp(-math.Abs(c.Elapsed-other.Elapsed)/meetingSeconds - math.Abs(c.Idle-other.Idle)/idleSeconds)
}

// Fix is where someone was at one moment. Its zero value says that this is unknown.
type Fix struct {
	Clock
	// Known says that there is a bearing, and Located that there is a position too.
	Known, Located bool
	// Track stays the same while one source is followed, and Frames is for how long it was.
	Track, Frames int
	// At is the position on the ground plane and Sigma its uncertainty, in metres; Speed is in metres a second.
	At           r2.Vec
	Sigma, Speed float64
	// Azimuth is the bearing from the array and AzimuthSigma its uncertainty, in degrees.
	Azimuth, AzimuthSigma float64
}

// Move is what two fixes say about one person's getting from the first to the second.
// Its densities are relative to that of a place drawn at random.
type Move struct {
	// Staying is the density of the second fix if they kept their place.
	Staying float64
	// Reachable, from 0 to 1, says whether there was time to walk there.
	Reachable float64
	// Doubt is the probability that either fix is wrong.
	Doubt float64

	stays float64
}

// Between returns the move from a to b, which must both be known.
func Between(a, b *Fix) Move {
	seconds := math.Abs(b.Elapsed - a.Elapsed)
	stroll := min(max(2*(max(a.Speed, b.Speed)-human.SlowestWalk)*seconds, 0), strollMetres)
	reach := (shiftMetres + human.WalkingSpeed*seconds) / 2 // as a standard deviation
	return Move{
		Staying:   (1-shiftShare)*density(a, b, leanMetres+stroll) + shiftShare*density(a, b, shiftMetres+stroll),
		Reachable: min(density(a, b, reach), 1),
		Doubt:     Doubt(min(a.Frames, b.Frames)),
		stays:     a.Stays(b.Clock),
	}
}

// Doubt returns the probability that a track is wrong after it has been followed for so many frames.
func Doubt(frames int) float64 { return lastDoubt + firstDoubt*math.Exp(-float64(frames)/doubtFrames) }

// Leaves returns the probability that someone so restless has left their place in the time of the move.
func (m Move) Leaves(restlessness float64) float64 { return 1 - (1-restlessness)*m.stays }

// Density returns that of the second fix, for someone who leaves with some probability and then has the density elsewhere there.
func (m Move) Density(leaves, elsewhere float64) float64 {
	leaves *= m.Reachable
	return (1-m.Doubt)*((1-leaves)*m.Staying+leaves*elsewhere) + m.Doubt
}

// Returning returns the density at b of someone who has left their place, given that of anyone who has. They may go back to a former one, or nil.
func Returning(former, b *Fix, elsewhere float64) float64 {
	if former == nil || !former.Known {
		return elsewhere
	}
	return (1-returnShare)*elsewhere + returnShare*density(former, b, leanMetres)
}

// Link returns the log of how much likelier b is if the person heard at a made it than if someone else did.
func Link(a, b *Fix, restlessness float64) float64 {
	if !a.Known || !b.Known {
		return 0
	}
	return Between(a, b).link(restlessness, 1)
}

func (m Move) link(restlessness, elsewhere float64) float64 {
	// A seat that has been given up draws others as much as it draws its owner.
	return math.Log(m.Density(m.Leaves(restlessness), elsewhere) / (1 + (1-m.stays)*m.Staying/typicalSeats))
}

// typicalSeats is how many seats someone who comes in chooses among.
const typicalSeats = 4

// Near reports whether a and b could be one seat.
func Near(a, b *Fix) bool { return a.Known && b.Known && density(a, b, 2*leanMetres) > 1 }

// density is that of b about a, for someone who moved by about so many metres, over that of a place drawn at random.
func density(a, b *Fix, metres float64) float64 {
	if a.Located && b.Located {
		variance := square(metres) + square(a.Sigma) + square(b.Sigma)
		return max(floorArea/(2*math.Pi*variance), 1) * math.Exp(-r2.Norm2(r2.Sub(a.At, b.At))/(2*variance))
	}
	variance := square(metres/seatRange*180/math.Pi) + square(a.AzimuthSigma) + square(b.AzimuthSigma)
	return max(360/math.Sqrt(2*math.Pi*variance), 1) * math.Exp(-square(math.Remainder(a.Azimuth-b.Azimuth, 360))/(2*variance))
}

// Sharper reports whether a is a better fix than b.
func Sharper(a, b *Fix) bool {
	switch {
	case a.Known != b.Known:
		return a.Known
	case a.Located != b.Located:
		return a.Located
	case a.Located:
		return a.Sigma < b.Sigma
	}
	return a.AzimuthSigma < b.AzimuthSigma
}

func square(x float64) float64 { return x * x }
