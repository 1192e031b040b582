// Package noise gives smooth pseudo-random functions of time and place, for
// textures and idle motion. The same arguments always give the same value.
package noise

import "math"

// Hash returns a value in [-1, 1) that is unrelated to its neighbours'.
func Hash(seed uint64, x, y int) float64 {
	h := seed*0x9e3779b97f4a7c15 + uint64(x)*0xbf58476d1ce4e5b9 + uint64(y)*0x94d049bb133111eb
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return float64(int64(h^h>>31)) / (1 << 63)
}

// Line returns a value in [-1, 1] that takes a new course with each unit of x.
func Line(seed uint64, x float64) float64 { return row(seed, x, 0) }

// Plane is Line in two dimensions.
func Plane(seed uint64, x, y float64) float64 {
	whole := math.Floor(y)
	return Mix(row(seed, x, int(whole)), row(seed, x, int(whole)+1), Ease(y-whole))
}

func row(seed uint64, x float64, y int) float64 {
	whole := math.Floor(x)
	return Mix(Hash(seed, int(whole), y), Hash(seed, int(whole)+1, y), Ease(x-whole))
}

// Ease rises smoothly from 0, at x = 0 and below, to 1, at x = 1 and above.
func Ease(x float64) float64 {
	if x <= 0 {
		return 0
	}
	if x >= 1 {
		return 1
	}
	return x * x * (3 - 2*x)
}

// Mix returns the value that lies a share of the way from a to b.
func Mix(a, b, share float64) float64 { return a + (b-a)*share }
