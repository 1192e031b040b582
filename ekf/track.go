package ekf

import "gonum.org/v1/gonum/spatial/r3"

// Track is a place from which speech comes, as it is believed now.
type Track struct {
	// ID stays while the source is followed, or returns to where it was last
	// heard, and is never reused. It names a place, not a person.
	ID int
	// Position is the mouth, in metres. Unless Located, it is only some point in the right direction.
	Position r3.Vec
	// Located says that the array measures the position, and not just a direction.
	Located bool
	// Sigma is the uncertainty of the position on the floor, in metres: the truth
	// is within twice that distance about nine times in ten.
	Sigma float64
	// HeightSigma is the standard deviation of the mouth's height, in metres.
	HeightSigma float64
	// Speed is over the floor, in metres a second.
	Speed float64
	// Azimuth and Elevation are the direction from the array's centroid, and
	// AzimuthSigma the standard deviation of the first, in degrees.
	Azimuth, AzimuthSigma, Elevation float64
	// Heard says that the latest frame held sound from here.
	Heard bool
	// Activity is the evidence of the last few frames, which fades in a pause. It ranks tracks.
	Activity float64
	// Confidence, from 0 to 1, is how sure it is that the speech comes from here.
	Confidence float64
}
