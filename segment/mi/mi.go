// Package mi locates a talker by the mutual information between the sound and
// each cell of the difference image over the last two seconds: the localiser
// that section IV-B of Vajaria, Sarkar and Kasturi (2008) compares eigen-blobs with.
//
// With Gaussian densities, their equation 6 (which lacks the factor p(x, y))
// comes to −ln(1−R²)/2, where R² is the share of a cell's variance that the sound explains.
package mi

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
	"talkerd/segment/blob"
)

const (
	// Features is how many features of the sound are used. With the paper's
	// eight, twenty frames would let the sound explain nearly anything.
	Features = 2
	// window is two seconds of frames.
	window = 20
	// jitter is added to each cell's variance, so that a lone flicker explains nothing.
	jitter = 0.01
	// keptShare of the largest information is the threshold on the image.
	keptShare = 0.4
	// leastCells is the size under which a region's mean is marked down: a stray cell has the best mean of all.
	leastCells = 12
)

// Localiser holds the last two seconds of sound and motion.
type Localiser struct {
	sound   [Features][window]float32
	motion  [window][blob.Cells]float32
	frames  int
	blur    *picture.Blur
	regions picture.Regions

	basis               [1 + Features][window]float32
	residual, score     [blob.Cells]float32
	information, winner *picture.Map
}

// New returns a Localiser that has seen nothing.
func New() *Localiser {
	return &Localiser{
		blur:        picture.NewBlur(blob.Width, blob.Height, 0.8),
		information: picture.NewMap(blob.Width, blob.Height), winner: picture.NewMap(blob.Width, blob.Height),
	}
}

// Push adds a frame.
func (l *Localiser) Push(sound [Features]float32, motion *blob.Motion) {
	i := l.frames % window
	for f, v := range sound {
		l.sound[f][i] = v
	}
	motion.Floats(l.motion[i][:])
	l.frames++
}

// Locate returns the information, in nats, of the connected region where its
// mean is largest, and zero elsewhere; or nil if nothing moved with the sound.
// The next call overwrites the map.
func (l *Localiser) Locate() *picture.Map {
	if l.frames < window/2 {
		return nil
	}
	l.measure()
	l.blur.Apply(l.information, l.information)
	const faint = 1e-3 // nats
	var best []int32
	bestMean := 0.0
	for _, region := range l.regions.Above(l.information, max(keptShare*vec.Max(l.information.V), faint)) {
		if mean := region.Mass / float64(max(len(region.Cells), leastCells)); mean > bestMean {
			best, bestMean = region.Cells, mean
		}
	}
	if best == nil {
		return nil
	}
	clear(l.winner.V)
	for _, cell := range best {
		l.winner.V[cell] = l.information.V[cell]
	}
	return l.winner
}

// measure regresses every cell on an orthonormal basis of the constant and the sound's features.
func (l *Localiser) measure() {
	n := min(l.frames, window)
	basis, residual, score := &l.basis, &l.residual, &l.score
	vec.Affine(basis[0][:n], basis[0][:n], 0, 1)
	copy(basis[1:], l.sound[:])

	clear(residual[:])
	for i := range n {
		vec.MulAdd(residual[:], l.motion[i][:], l.motion[i][:])
	}
	vec.Affine(residual[:], residual[:], 1, jitter*float32(n))
	for f := range basis {
		axis := basis[f][:n]
		for earlier := range f {
			vec.AddScaled(axis, basis[earlier][:n], -vec.Dot(axis, basis[earlier][:n]))
		}
		const flat = 1e-3 // the squared length of a feature that did not vary
		vec.Scale(axis, axis, float32(1/math.Sqrt(float64(vec.Dot(axis, axis))+float64(min(f, 1))*flat)))
		clear(score[:])
		for i, weight := range axis {
			vec.AddScaled(score[:], l.motion[i][:], weight)
		}
		vec.Mul(score[:], score[:], score[:])
		vec.Sub(residual[:], residual[:], score[:])
		if f == 0 {
			copy(l.information.V, residual[:])
		}
	}
	vec.Div(l.information.V, l.information.V, residual[:])
	vec.Log(l.information.V, l.information.V)
	vec.Scale(l.information.V, l.information.V, 0.5)
}
