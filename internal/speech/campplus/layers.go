package campplus

import (
	"math"
	"slices"

	"talkerd/internal/dsp/nn"
	"talkerd/internal/dsp/vec"
)

// checkpoint holds tensors by name.
type checkpoint map[string][]float32

// norm is a batch normalisation.
type norm struct{ scale, shift []float32 }

func (c checkpoint) norm(name string) norm {
	const epsilon = 1e-5
	mean, weight, bias := c[name+".running_mean"], c[name+".weight"], c[name+".bias"]
	n := norm{make([]float32, len(mean)), make([]float32, len(mean))}
	for i, variance := range c[name+".running_var"] {
		n.scale[i] = float32(1 / math.Sqrt(float64(variance)+epsilon))
		if weight != nil {
			n.scale[i] *= weight[i]
			n.shift[i] = bias[i]
		}
		n.shift[i] -= n.scale[i] * mean[i]
	}
	return n
}

// activate sets dst to the ReLU of the normalised first channels of each step of x, which are stride apart.
func (n norm) activate(dst, x []float32, stride int) {
	for step := range len(dst) / len(n.scale) {
		row := dst[step*len(n.scale):][:len(n.scale)]
		vec.Mul(row, x[step*stride:], n.scale)
		vec.Add(row, row, n.shift)
	}
	vec.ReLU(dst, dst)
}

// conv returns a convolution as a layer whose input is each tap's channels in turn. PyTorch has each channel's taps in turn.
func (c checkpoint) conv(name string, outputs, taps int) *nn.Dense {
	bias := make([]float32, outputs)
	copy(bias, c[name+".bias"])
	layer := nn.NewDense(c[name+".weight"], bias)
	for _, row := range layer.Rows {
		transpose(row, slices.Clone(row), taps)
	}
	return layer
}

// normed returns a convolution with the normalisation after it folded in.
func (c checkpoint) normed(name, normName string, taps int) *nn.Dense {
	n := c.norm(normName)
	layer := c.conv(name, len(n.scale), taps)
	for i, row := range layer.Rows {
		vec.Scale(row, row, n.scale[i])
	}
	layer.Bias = n.shift
	return layer
}

// transpose sets dst to the transpose of a matrix with so many columns.
func transpose(dst, matrix []float32, columns int) {
	for i, value := range matrix {
		dst[i%columns*(len(matrix)/columns)+i/columns] = value
	}
}

// convolve applies a layer along the steps of x, padded with zeros so that the taps are centred, at every stride-th.
func convolve(a *arena, layer *nn.Dense, x []float32, taps, dilation, stride int) []float32 {
	channels := layer.Inputs() / taps
	steps := len(x) / channels
	count := (steps-1)/stride + 1
	out := a.zeros(count * layer.Outputs())
	gathered := a.zeros(count * layer.Inputs())
	for i := range count {
		for tap := range taps {
			if step := i*stride + (tap-taps/2)*dilation; step >= 0 && step < steps {
				copy(gathered[(i*taps+tap)*channels:][:channels], x[step*channels:])
			}
		}
	}
	layer.Apply(out, gathered, layer.Inputs())
	return out
}

// convolvePlane applies a 3 by 3 layer to x, which has a row of channels for each of so many
// bands of each frame. It is padded with zeros, and taken at every stride-th band.
func convolvePlane(a *arena, layer *nn.Dense, x []float32, bands, stride int) []float32 {
	channels, width := layer.Inputs()/9, bands/stride*layer.Outputs()
	frames := len(x) / channels / bands
	out, column := a.zeros(frames*width), a.zeros((bands+2)*3*channels)
	for t := range frames {
		for band := range bands {
			for tap := range 3 {
				cell := column[((band+1)*3+tap)*channels:][:channels]
				if frame := t + tap - 1; frame >= 0 && frame < frames {
					copy(cell, x[(frame*bands+band)*channels:])
				} else {
					clear(cell)
				}
			}
		}
		layer.Apply(out[t*width:][:width], column, stride*3*channels)
	}
	return out
}

func relu(x []float32) []float32 {
	vec.ReLU(x, x)
	return x
}

// means returns the mean of each of so many channels over the steps of x.
func means(a *arena, x []float32, channels int) []float32 {
	mean := a.zeros(channels)
	for step := range slices.Chunk(x, channels) {
		vec.AddScaled(mean, step, float32(channels)/float32(len(x)))
	}
	return mean
}
