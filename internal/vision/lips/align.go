package lips

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

// A Patch is a grid of Across by Down samples of a face, each with Planes values.
const (
	Across = 32
	Down   = 24
	Planes = 4
)

const (
	samples = Across * Down
	// rounds of Gauss-Newton refine the warp.
	rounds = 2
	// outlierLevels is the mismatch, in grey levels, at which a sample has half its weight in the warp.
	outlierLevels = 5
	// ridge holds the warp still on a face without texture.
	ridge = 15
	// unknowns are the shift along each axis, and its slope along each.
	unknowns = 6
)

// Patch holds, for each sample, the brightness, the warmth of the colour, and the change of
// brightness that the head's own movement does not explain, with and without its sign.
type Patch [samples * Planes]float32

type plane = [samples]float32

// Aligner fits a head's movement as an affine warp (Lucas and Kanade 1981). It is a reusable workspace.
type Aligner struct {
	// u and v are each sample's offset from the grid's middle, and window its weight.
	u, v, window plane
	// x and y are the samples' pixels, and toX and toY where the warp takes them.
	x, y, toX, toY    plane
	face, mismatch    plane
	weights, weighted plane
	basis             [unknowns]plane
	normal            [unknowns * unknowns]float64
	step              [unknowns]float64
}

// NewAligner returns an Aligner.
func NewAligner() *Aligner {
	a := new(Aligner)
	for i := range samples {
		u, v := float64(i%Across)/(Across-1)-0.5, float64(i/Across)/(Down-1)-0.5
		a.u[i], a.v[i], a.window[i] = float32(u), float32(v), float32(math.Exp(-math.Pow(u/0.33, 4)-math.Pow((v+0.1)/0.5, 4)))
	}
	return a
}

// Align sets dst to the face in head, which has moved by about dx and dy pixels from before to after.
func (a *Aligner) Align(dst *Patch, before, after *picture.Picture, head picture.Box, dx, dy float32) {
	// The grid reaches from the brow to under the chin, and wide enough for a face in profile.
	a.sample(before, head.Part(-0.15, 0.3, 1.15, 1.12))
	warp := [unknowns]float32{dx, 0, 0, dy, 0, 0}
	for range rounds {
		a.compare(after, warp)
		a.improve(&warp)
	}
	a.compare(after, warp)

	// Contrast goes with the brightness of the skin.
	mean := vec.Dot(a.face[:], a.window[:]) / vec.Sum(a.window[:])
	gain := 4 / (mean + 20)
	for i := range samples {
		colour := min(max(int(a.y[i]+0.5), 0), picture.Height-1)/2*(picture.Width/2) + min(max(int(a.x[i]+0.5), 0), picture.Width-1)/2
		change := 8 * gain * a.mismatch[i]
		change /= 1 + vec.Magnitude(change)/4
		*(*[Planes]float32)(dst[i*Planes:]) = [Planes]float32{
			gain * (a.face[i] - mean), (float32(before.Image.Cr[colour]) - float32(before.Image.Cb[colour])) / 32, change, vec.Magnitude(change),
		}
	}
}

// sample reads the face, and how each unknown of the warp would change it.
func (a *Aligner) sample(p *picture.Picture, grid picture.Box) {
	w, h := float32(grid[2]-grid[0])*picture.Width, float32(grid[3]-grid[1])*picture.Height
	vec.Affine(a.x[:], a.u[:], w, float32(grid.Centre().X)*picture.Width-0.5)
	vec.Affine(a.y[:], a.v[:], h, float32(grid.Centre().Y)*picture.Height-0.5)
	a.read(&a.face, p, [unknowns]float32{})
	gx, gy := a.basis[0][:], a.basis[3][:]
	picture.Gradient(gx, gy, &picture.Map{W: Across, H: Down, V: a.face[:]})
	vec.Scale(gx, gx, (Across-1)/w)
	vec.Scale(gy, gy, (Down-1)/h)
	for i, g := range [][]float32{gx, gy} {
		vec.Mul(a.basis[3*i+1][:], g, a.u[:])
		vec.Mul(a.basis[3*i+2][:], g, a.v[:])
	}
}

// read sets dst to the brightness of p, seen through warp. It interpolates between pixels, and beyond the edge repeats it.
func (a *Aligner) read(dst *plane, p *picture.Picture, warp [unknowns]float32) {
	move := func(to, from, by []float32, size float32) {
		vec.Affine(to, from, 1, by[0])
		vec.AddScaled(to, a.u[:], by[1])
		vec.AddScaled(to, a.v[:], by[2])
		vec.Clamp(to, to, 0, size-1.001)
	}
	move(a.toX[:], a.x[:], warp[:3], picture.Width)
	move(a.toY[:], a.y[:], warp[3:], picture.Height)
	for i := range dst {
		left, upper := int(a.toX[i]), int(a.toY[i])
		fx, fy := a.toX[i]-float32(left), a.toY[i]-float32(upper)
		pixels := p.Image.Y[upper*picture.Width+left:][:picture.Width+2]
		above, below := levels[pixels[0]], levels[pixels[picture.Width]]
		above += fx * (levels[pixels[1]] - above)
		below += fx * (levels[pixels[picture.Width+1]] - below)
		dst[i] = above + fy*(below-above)
	}
}

// levels converts a byte faster than the processor does.
var levels = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i)
	}
	return table
}()

// compare sets mismatch to p, seen through warp, less the face.
func (a *Aligner) compare(p *picture.Picture, warp [unknowns]float32) {
	a.read(&a.mismatch, p, warp)
	vec.Sub(a.mismatch[:], a.mismatch[:], a.face[:])
}

// improve takes a step of reweighted least squares.
func (a *Aligner) improve(warp *[unknowns]float32) {
	weights := a.weights[:]
	vec.Abs(weights, a.mismatch[:])
	vec.Affine(weights, weights, 1.0/outlierLevels, 1)
	vec.Div(weights, a.window[:], weights)
	for i := range unknowns {
		vec.Mul(a.weighted[:], a.basis[i][:], weights)
		for j := i; j < unknowns; j++ {
			a.normal[i*unknowns+j] = float64(vec.Dot(a.weighted[:], a.basis[j][:]))
		}
		a.normal[i*unknowns+i] += ridge
		a.step[i] = float64(vec.Dot(a.weighted[:], a.mismatch[:]))
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: unknowns, Stride: unknowns, Uplo: blas.Upper, Data: a.normal[:]})
	if !ok {
		return
	}
	lapack64.Potrs(factor, blas64.General{Rows: unknowns, Cols: 1, Stride: 1, Data: a.step[:]})
	for i, step := range a.step {
		warp[i] -= float32(step)
	}
}
