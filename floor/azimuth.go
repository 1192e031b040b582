package floor

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

// Below returns the point of the floor under p.
func Below(p r3.Vec) r2.Vec { return r2.Vec{X: p.X, Y: p.Y} }

// Azimuth returns the bearing of to as seen from from, in [0, 360) degrees.
func Azimuth(from, to r2.Vec) float64 {
	return math.Mod(math.Atan2(to.Y-from.Y, to.X-from.X)*180/math.Pi+360, 360)
}

// Heading returns the unit vector along an azimuth in degrees.
func Heading(azimuth float64) r2.Vec {
	sin, cos := math.Sincos(azimuth * math.Pi / 180)
	return r2.Vec{X: cos, Y: sin}
}

// Turn returns the shortest rotation from one azimuth to another, in [-180, 180] degrees.
func Turn(from, to float64) float64 { return math.Remainder(to-from, 360) }
