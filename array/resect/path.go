package resect

import (
	"cmp"
	"math"
	"slices"
)

const (
	// freedom is the number of degrees of Student's t, which errors in a path follow because echoes blend in.
	freedom = 2
	// echoScales is the error, in scales, from which a path is simply the wrong one, and counts no further.
	echoScales = 15
	// A path that comes within nearWall metres after one with precedence times its
	// strength is likely its echo off the wall behind the microphone, and is weakened by that factor.
	nearWall, precedence = 0.6, 0.7
)

// Path is one way by which sound came from a spot to a microphone.
type Path struct {
	// Length is in metres, plus any constant that all of the spot's paths share.
	Length float64
	// Strength is relative to the microphone's strongest path.
	Strength float64
}

// Paths are the candidates for one microphone's direct path, the strongest first.
type Paths []Path

// earlierFirst returns the paths with the likely echoes weakened.
func (paths Paths) earlierFirst() Paths {
	weighed := slices.Clone(paths)
	for i, path := range paths {
		if slices.ContainsFunc(paths, func(earlier Path) bool {
			return earlier.Length < path.Length && earlier.Length > path.Length-nearWall && earlier.Strength > precedence*path.Strength
		}) {
			weighed[i].Strength *= precedence
		}
	}
	slices.SortStableFunc(weighed, func(a, b Path) int { return cmp.Compare(b.Strength, a.Strength) })
	for i := range slices.Backward(weighed) {
		weighed[i].Strength /= weighed[0].Strength
	}
	return weighed
}

// match chooses the path that best suits an expected length, given the scale of errors. It returns by
// how much that is longer, and the negative logarithm of the density there, but for a constant.
// A path's odds of being the direct one are the cube of its strength.
func (paths Paths) match(expected, scale float64) (residual, surprise float64) {
	least := math.Inf(1)
	for _, path := range paths {
		scales := (path.Length - expected) / scale
		if own := (1 + scales*scales/freedom) / (path.Strength * path.Strength); own < least {
			residual, least = path.Length-expected, own
		}
	}
	return residual, (freedom + 1) / 2.0 * math.Log(min(least, 1+echoScales*echoScales/freedom))
}
