// Package place weighs where speech comes from as evidence of who is speaking.
// Two fixes go in, and out come the log odds that one person made both rather than two.
package place

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	// floorArea, in square metres, is where someone else could be: the used part of a meeting room.
	floorArea = 20
	// reach, in metres, turns a sideways move into a change of bearing: a seat's distance from a table array.
	reach = 1.2
	// Between two of their turns, most people only lean, by leanMetres; a few shift
	// their chair or their feet, by shiftMetres; and fewer go somewhere else.
	leanMetres, shiftMetres = 0.1, 0.45
	shiftShare, leaveShare  = 0.04, 0.02
	// stillSpeed, in metres a second, is what a tracker may read for someone who sits.
	stillSpeed = 0.25
	// strollMetres bounds how far a walker is expected to get before they speak again.
	strollMetres = 1.5
	// No single fix is trusted to better than these, in metres and degrees, nor doubted more.
	worstSigma, worstAzimuthSigma = 1.5, 45
)

// Fix is where speech came from in one frame. Its zero value says that this is unknown.
type Fix struct {
	// Known says that there is a bearing, and Located that there is a position too.
	Known, Located bool
	// Track stays the same while one source is followed.
	Track int
	// T is the time, in seconds.
	T float64
	// At is the position on the floor and Sigma its uncertainty, in metres; Speed is in metres a second.
	At           r2.Vec
	Sigma, Speed float64
	// Azimuth is the bearing from the array and AzimuthSigma its uncertainty, in degrees.
	Azimuth, AzimuthSigma float64
}

// Link returns the log of how much likelier b is if the person heard at a made it than if someone else did.
func Link(a, b Fix) float64 {
	if !a.Known || !b.Known {
		return 0
	}
	pace := max(a.Speed, b.Speed) - stillSpeed
	stroll := min(max(2*pace*math.Abs(b.T-a.T), 0), strollMetres)
	return math.Log((1-shiftShare-leaveShare)*density(a, b, leanMetres+stroll) + shiftShare*density(a, b, shiftMetres+stroll) + leaveShare)
}

// Near reports whether a and b could be one seat.
func Near(a, b Fix) bool { return a.Known && b.Known && density(a, b, 2*leanMetres) > 1 }

// density is that of b about a, for someone who moved by about so many metres, over that of a place drawn at random.
func density(a, b Fix, metres float64) float64 {
	if a.Located && b.Located {
		variance := metres*metres + square(min(a.Sigma, worstSigma)) + square(min(b.Sigma, worstSigma))
		return max(floorArea/(2*math.Pi*variance), 1) * math.Exp(-r2.Norm2(r2.Sub(a.At, b.At))/(2*variance))
	}
	variance := square(metres/reach*180/math.Pi) + square(min(a.AzimuthSigma, worstAzimuthSigma)) + square(min(b.AzimuthSigma, worstAzimuthSigma))
	return 360 / math.Sqrt(2*math.Pi*variance) * math.Exp(-square(math.Remainder(a.Azimuth-b.Azimuth, 360))/(2*variance))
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
