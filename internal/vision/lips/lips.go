// Package lips measures how much a mouth moves. Two pictures and a head's box
// go in; one number comes out. The head's own movement, which is far larger and
// which listeners share, is fitted as an affine warp and taken away. What
// remains in the lower face, over the contrast there, is the lips and jaw.
package lips

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// The face is sampled on a grid of across by down, over the width of the
	// head's box and from top to bottom in its heights, which takes in the chin.
	across, down = 16, 20
	samples      = across * down
	top, bottom  = 0.17, 1.2
	// The mouth is sought round mouthRow of the grid's height, give or take
	// mouthRows of it, and mouthColumns of its width from the middle, for faces in profile.
	mouthRow, mouthRows, mouthColumns = 0.66, 0.2, 0.35
	// mouthSigma is the size of a mouth's patch, in samples.
	mouthSigma = 1.05
	// rounds of Gauss-Newton refine the warp, from a start that optical flow has given.
	rounds = 3
	// outlierLevels is the mismatch, in grey levels, at which a sample has half its say in the warp.
	outlierLevels = 6
	// stiffness holds the warp still on a face without texture.
	stiffness = 15
	// The jaw is the grid from jawRow down, and jawStiffness holds it still likewise.
	jawRow, jawStiffness = 13, 100
	// flatSlope, in grey levels a pixel, keeps noise on smooth skin from counting as motion.
	flatSlope = 5
	// otherWeight is the say of what is not skin-coloured: hair, the wall, and all of a grey picture.
	otherWeight = 0.05
	// unknowns are the shift along each axis, and its slope along each.
	unknowns = 6
)

type plane = [samples]float32

// Mouth is how one moved, beyond the head's own movement.
type Mouth struct {
	// Motion is how far the lips went, roughly in pixels.
	Motion float64
	// An opening mouth grows darker, by Darkening grey levels, and the jaw sinks, by Drop pixels.
	Darkening, Drop float64
}

// Meter is a reusable workspace.
type Meter struct {
	u, v, mouth       plane // each sample's offset from the grid's middle, and its nearness to the mouth
	x, y, face, skin  plane
	weights, weighted plane
	basis             [unknowns]plane
	mismatch, slope   *picture.Map
	blur              *picture.Blur
	normal            [unknowns * unknowns]float64
	step              [unknowns]float64
}

// NewMeter returns a Meter.
func NewMeter() *Meter {
	m := &Meter{mismatch: picture.NewMap(across, down), slope: picture.NewMap(across, down), blur: picture.NewBlur(across, down, mouthSigma)}
	for i := range samples {
		u, v := float64(i%across)/(across-1)-0.5, float64(i/across)/(down-1)-0.5
		m.u[i], m.v[i] = float32(u), float32(v)
		off := math.Hypot(u/mouthColumns, (v+0.5-mouthRow)/mouthRows)
		m.mouth[i] = float32(math.Exp(-off * off / 2))
	}
	return m
}

// Measure returns how far the mouth in head has moved from before to after,
// roughly in pixels. The whole head has moved by about dx and dy pixels.
func (m *Meter) Measure(before, after *picture.Picture, head picture.Box, dx, dy float32) Mouth {
	m.sample(before, head)
	warp := [unknowns]float32{dx, 0, 0, dy, 0, 0}
	for range rounds {
		m.compare(after, warp)
		m.improve(&warp)
	}
	m.compare(after, warp)

	mouth := m.opening()
	left := m.mismatch.V
	vec.Abs(left, left)
	vec.Mul(left, left, m.skin[:])
	m.blur.Apply(m.mismatch, m.mismatch)
	m.blur.Apply(m.slope, m.slope)
	vec.Affine(m.slope.V, m.slope.V, 1, flatSlope)
	vec.Div(left, left, m.slope.V)
	vec.Mul(left, left, m.mouth[:])
	mouth.Motion = float64(vec.Max(left))
	return mouth
}

// opening reads the signed movements from the mismatch that the warp has left.
func (m *Meter) opening() Mouth {
	const jaw = jawRow * across
	near, left, slope := m.weighted[:], m.mismatch.V, m.basis[3][jaw:]
	vec.Mul(near, m.mouth[:], m.skin[:])
	darkening := -vec.Dot(near, left) / vec.Sum(near)
	near = near[jaw:]
	vec.Mul(near, near, slope)
	return Mouth{Darkening: float64(darkening), Drop: float64(-vec.Dot(near, left[jaw:]) / (vec.Dot(near, slope) + jawStiffness))}
}

// sample reads the face, and how each unknown of the warp would change it.
func (m *Meter) sample(p *picture.Picture, head picture.Box) {
	w, h := float32(head[2]-head[0])*picture.Width, float32(head[3]-head[1])*picture.Height
	vec.Affine(m.x[:], m.u[:], w, float32(head[0])*picture.Width+w/2-0.5)
	vec.Affine(m.y[:], m.v[:], h*(bottom-top), float32(head[1])*picture.Height+h*(top+bottom)/2-0.5)
	for i := range m.face {
		m.face[i] = brightness(p.Image.Y, m.x[i], m.y[i])
		m.skin[i] = p.Skin(int(m.x[i]), int(m.y[i]))
	}
	vec.Affine(m.skin[:], m.skin[:], 1, otherWeight)
	if most := vec.Max(m.skin[:]); most < 1 {
		vec.Scale(m.skin[:], m.skin[:], 1/most)
	}
	gx, gy := m.basis[0][:], m.basis[3][:]
	vec.Sub(gx[1:], m.face[2:], m.face[:])
	vec.Sub(gy[across:], m.face[2*across:], m.face[:])
	for row := range down {
		gx[row*across], gx[(row+1)*across-1] = 0, 0
	}
	vec.Scale(gx, gx, (across-1)/(2*w))
	vec.Scale(gy, gy, (down-1)/(2*h*(bottom-top)))
	for i, g := range [][]float32{gx, gy} {
		vec.Mul(m.basis[3*i+1][:], g, m.u[:])
		vec.Mul(m.basis[3*i+2][:], g, m.v[:])
	}
	vec.Mul(m.slope.V, gx, gx)
	vec.MulAdd(m.slope.V, gy, gy)
	vec.Sqrt(m.slope.V, m.slope.V)
}

// compare sets mismatch to p, seen through warp, less the face.
func (m *Meter) compare(p *picture.Picture, warp [unknowns]float32) {
	for i := range m.face {
		u, v := m.u[i], m.v[i]
		m.mismatch.V[i] = brightness(p.Image.Y, m.x[i]+warp[0]+warp[1]*u+warp[2]*v, m.y[i]+warp[3]+warp[4]*u+warp[5]*v) - m.face[i]
	}
}

// improve takes a step of reweighted least squares.
func (m *Meter) improve(warp *[unknowns]float32) {
	weights := &m.weights
	vec.Abs(weights[:], m.mismatch.V)
	vec.Affine(weights[:], weights[:], 1.0/outlierLevels, 1)
	vec.Div(weights[:], m.skin[:], weights[:])
	for i := range unknowns {
		vec.Mul(m.weighted[:], m.basis[i][:], weights[:])
		for j := i; j < unknowns; j++ {
			m.normal[i*unknowns+j] = float64(vec.Dot(m.weighted[:], m.basis[j][:]))
		}
		m.normal[i*unknowns+i] += stiffness
		m.step[i] = float64(vec.Dot(m.weighted[:], m.mismatch.V))
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: unknowns, Stride: unknowns, Uplo: blas.Upper, Data: m.normal[:]})
	if !ok {
		return
	}
	lapack64.Potrs(factor, blas64.General{Rows: unknowns, Cols: 1, Stride: 1, Data: m.step[:]})
	for i, step := range m.step {
		warp[i] -= float32(step)
	}
}

// brightness interpolates between pixels, and beyond the edge repeats it.
func brightness(luma []uint8, x, y float32) float32 {
	left, upper := min(max(int(x), 0), picture.Width-2), min(max(int(y), 0), picture.Height-2)
	fx, fy := x-float32(left), y-float32(upper)
	if fx < 0 || fx > 1 || fy < 0 || fy > 1 {
		fx, fy = min(max(fx, 0), 1), min(max(fy, 0), 1)
	}
	p := luma[upper*picture.Width+left:][:picture.Width+2]
	a, b := float32(p[0]), float32(p[picture.Width])
	a += fx * (float32(p[1]) - a)
	b += fx * (float32(p[picture.Width+1]) - b)
	return a + fy*(b-a)
}
