// Package place weighs where speech comes from as evidence of who is speaking.
// Fixes go in, and out come the log odds that one person made them rather than several.
package place

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// The probability that someone has gone somewhere else since their last turn, for a sitter and for one who keeps to no seat.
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
	leanMetres  = 0.1
	shiftMetres = 0.45
	shiftShare  = 0.04
	// stillSpeed is what a tracker may read for someone who sits, and briskSpeed the most that people walk at, in metres a second.
	stillSpeed = 0.25
	briskSpeed = 1.2
	// strollMetres bounds how far a walker is expected to get before they speak again.
	strollMetres = 1.5
	// A new track is on an echo or a noise with the probability firstDoubt. That
	// falls by e with each doubtFrames for which it is followed, down to lastDoubt.
	firstDoubt  = 0.12
	doubtFrames = 3.0
	lastDoubt   = 0.001
	// swapSeconds is the least time in which one person can take another's place.
	swapSeconds = 4
	// No fix is doubted more than these, in metres and degrees.
	worstSigma, worstAzimuthSigma = 1.5, 45
)

// Fix is where speech came from in one frame. Its zero value says that this is unknown.
type Fix struct {
	// Known says that there is a bearing, and Located that there is a position too.
	Known, Located bool
	// Track stays the same while one source is followed, and Frames is for how long it was.
	Track, Frames int
	// T is the time, in seconds.
	T float64
	// At is the position on the floor and Sigma its uncertainty, in metres; Speed is in metres a second.
	At           r2.Vec
	Sigma, Speed float64
	// Azimuth is the bearing from the array and AzimuthSigma its uncertainty, in degrees.
	Azimuth, AzimuthSigma float64
}

// Link returns the log of how much likelier b is if the person heard at a made it than
// if someone else did. leaves is the probability that they go elsewhere between turns.
func Link(a, b Fix, leaves float64) float64 {
	if !a.Known || !b.Known {
		return 0
	}
	return compare(a, b).odds(leaves)
}

// Near reports whether a and b could be one seat.
func Near(a, b Fix) bool { return a.Known && b.Known && density(a, b, 2*leanMetres) > 1 }

// Crowded reports whether a and b are too close in place and in time to be two people.
func Crowded(a, b Fix) bool { return math.Abs(b.T-a.T) < swapSeconds && Near(a, b) }

// move is what two fixes say about one person's getting from the first to the second.
type move struct {
	// staying is the density of the second if they stayed, over that of a place drawn at random.
	staying float64
	// possible, from 0 to 1, says whether there was time to walk there, and doubt is the probability that either fix is wrong.
	possible, doubt float64
}

func compare(a, b Fix) move {
	seconds := math.Abs(b.T - a.T)
	stroll := min(max(2*(max(a.Speed, b.Speed)-stillSpeed)*seconds, 0), strollMetres)
	reach := shiftMetres/2 + briskSpeed*seconds/2 // as a standard deviation
	return move{
		staying:  (1-shiftShare)*density(a, b, leanMetres+stroll) + shiftShare*density(a, b, shiftMetres+stroll),
		possible: min(density(a, b, reach), 1),
		doubt:    lastDoubt + firstDoubt*math.Exp(-float64(min(a.Frames, b.Frames))/doubtFrames),
	}
}

func (m move) odds(leaves float64) float64 {
	leaves *= m.possible
	return math.Log((1-m.doubt)*((1-leaves)*m.staying+leaves) + m.doubt)
}

// density is that of b about a, for someone who moved by about so many metres, over that of a place drawn at random.
func density(a, b Fix, metres float64) float64 {
	if a.Located && b.Located {
		variance := metres*metres + square(min(a.Sigma, worstSigma)) + square(min(b.Sigma, worstSigma))
		return max(floorArea/(2*math.Pi*variance), 1) * math.Exp(-r2.Norm2(r2.Sub(a.At, b.At))/(2*variance))
	}
	variance := square(metres/seatRange*180/math.Pi) + square(min(a.AzimuthSigma, worstAzimuthSigma)) + square(min(b.AzimuthSigma, worstAzimuthSigma))
	return max(360/math.Sqrt(2*math.Pi*variance), 1) * math.Exp(-square(math.Remainder(a.Azimuth-b.Azimuth, 360))/(2*variance))
}

// Sharper reports whether a is a better fix than b.
func Sharper(a, b Fix) bool {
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
