package picture

import (
	"math"

	"talkerd/internal/dsp/vec"
)

// Blur smooths maps of one size with a Gaussian. Beyond the edge it repeats the edge's values.
type Blur struct {
	kernel        []float32
	padded, sweep []float32
}

// NewBlur returns the blur of w by h maps with a standard deviation of sigma cells.
func NewBlur(w, h int, sigma float64) *Blur {
	// Past 2.5 sigma lies about 1% of the weight.
	radius := int(2.5*sigma + 0.5)
	kernel := make([]float32, 2*radius+1)
	for i := range kernel {
		kernel[i] = float32(math.Exp(-float64((i-radius)*(i-radius)) / (2 * sigma * sigma)))
	}
	vec.Scale(kernel, kernel, 1/vec.Sum(kernel))
	stride := w + 2*radius
	return &Blur{kernel: kernel, padded: make([]float32, stride*(h+2*radius)), sweep: make([]float32, stride*h)}
}

// Apply sets dst to src smoothed. They may be the same map.
func (b *Blur) Apply(dst, src *Map) {
	radius := len(b.kernel) / 2
	stride := src.W + 2*radius
	for y := range src.H + 2*radius {
		from, to := src.Row(min(max(y-radius, 0), src.H-1)), b.padded[y*stride:][:stride]
		copy(to[radius:], from)
		for x := range radius {
			to[x], to[stride-1-x] = from[0], from[src.W-1]
		}
	}
	b.convolve(b.sweep, b.padded, stride)
	b.convolve(b.padded[:len(b.sweep)-2*radius], b.sweep, 1)
	for y := range dst.H {
		copy(dst.Row(y), b.padded[y*stride:])
	}
}

// convolve filters the whole of src at once, with taps that are step values apart.
func (b *Blur) convolve(dst, src []float32, step int) {
	vec.Scale(dst, src, b.kernel[0])
	for i, weight := range b.kernel[1:] {
		vec.AddScaled(dst, src[(i+1)*step:], weight)
	}
}
