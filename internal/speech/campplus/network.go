package campplus

import (
	"fmt"
	"slices"

	"talkerd/internal/dsp/nn"
	"talkerd/internal/dsp/vec"
)

const (
	// The front end has planes channels, each dense layer adds growth through a bottleneck, and the first TDNN layer has firstTaps.
	planes, growth, bottleneck, firstTaps = 32, 32, 128, 5
)

// network is a two-dimensional residual front end, three densely connected TDNN blocks, and statistics pooling.
type network struct {
	first, last *nn.Dense
	residuals   []residual
	tdnn        *nn.Dense
	blocks      []block
	out         norm
	project     *nn.Dense
}

// residual is a block of the front end. One with a shortcut halves the bands.
type residual struct{ first, second, shortcut *nn.Dense }

type block struct {
	layers   []denseLayer
	dilation int
	norm     norm
	transit  *nn.Dense
}

// denseLayer is a TDNN layer, gated by a mask that it draws from the mean of the whole input: context-aware masking.
type denseLayer struct {
	norm                         norm
	narrow, local, squeeze, mask *nn.Dense
}

func newNetwork(c checkpoint) *network {
	n := &network{
		first: c.normed("head.conv1", "head.bn1", 9), last: c.normed("head.conv2", "head.bn2", 9),
		tdnn: c.normed("xvector.tdnn.linear", "xvector.tdnn.nonlinear.batchnorm", firstTaps),
		out:  c.norm("xvector.out_nonlinear.batchnorm"), project: c.normed("xvector.dense.linear", "xvector.dense.nonlinear.batchnorm", 1),
	}
	for i := range 4 {
		name := fmt.Sprintf("head.layer%d.%d.", 1+i/2, i%2)
		r := residual{first: c.normed(name+"conv1", name+"bn1", 9), second: c.normed(name+"conv2", name+"bn2", 9)}
		if i%2 == 0 {
			r.shortcut = c.normed(name+"shortcut.0", name+"shortcut.1", 1)
		}
		n.residuals = append(n.residuals, r)
	}
	for i, shape := range []struct{ layers, dilation int }{{12, 1}, {24, 2}, {16, 2}} {
		transit := fmt.Sprintf("xvector.transit%d.", i+1)
		b := block{dilation: shape.dilation, norm: c.norm(transit + "nonlinear.batchnorm")}
		b.transit = c.conv(transit+"linear", len(b.norm.scale)/2, 1)
		for l := range shape.layers {
			name := fmt.Sprintf("xvector.block%d.tdnnd%d.", i+1, l+1)
			b.layers = append(b.layers, denseLayer{
				norm: c.norm(name + "nonlinear1.batchnorm"), narrow: c.normed(name+"linear1", name+"nonlinear2.batchnorm", 1),
				local:   c.conv(name+"cam_layer.linear_local", growth, 3),
				squeeze: c.conv(name+"cam_layer.linear1", bottleneck/2, 1), mask: c.conv(name+"cam_layer.linear2", growth, 1),
			})
		}
		n.blocks = append(n.blocks, b)
	}
	return n
}

// embed returns the embedding of the features of 2 s at most.
func (n *network) embed(a *arena, features []float32) []float32 {
	x := relu(convolve(a, n.tdnn, n.front(a, features), firstTaps, 1, 2))
	for i := range n.blocks {
		x = n.blocks[i].apply(a, x)
	}
	channels := len(n.out.scale)
	n.out.activate(x, x, channels)
	statistics := a.zeros(2 * channels)
	mean, deviation := statistics[:channels], statistics[channels:]
	copy(mean, means(a, x, channels))
	for step := range slices.Chunk(x, channels) {
		vec.Sub(step, step, mean)
		vec.MulAdd(deviation, step, step)
	}
	vec.Scale(deviation, deviation, 1/float32(len(x)/channels-1))
	vec.Sqrt(deviation, deviation)
	embedding := a.zeros(n.project.Outputs())
	n.project.Apply(embedding, statistics, 0)
	return embedding
}

// front returns, for each frame, the remaining bands of each plane.
func (n *network) front(a *arena, features []float32) []float32 {
	x, height := relu(convolvePlane(a, n.first, features, bands, 1)), bands
	for _, r := range n.residuals {
		around, stride := x, 1
		if r.shortcut != nil {
			around, stride = a.zeros(len(x)/2), 2
			r.shortcut.Apply(around, x, 2*planes)
		}
		x = convolvePlane(a, r.second, relu(convolvePlane(a, r.first, x, height, stride)), height/stride, 1)
		vec.Add(x, x, around)
		x, height = relu(x), height/stride
	}
	x = relu(convolvePlane(a, n.last, x, height, 2))
	out, width := a.zeros(len(x)), height/2*planes
	for t := 0; t < len(x); t += width {
		transpose(out[t:], x[t:][:width], planes)
	}
	return out
}

func (b *block) apply(a *arena, x []float32) []float32 {
	channels, total := len(b.layers[0].norm.scale), len(b.norm.scale)
	steps := len(x) / channels
	all, active, narrow := a.zeros(steps*total), a.zeros(steps*total), a.zeros(steps*bottleneck)
	for step := range steps {
		copy(all[step*total:], x[step*channels:][:channels])
	}
	squeezed, mask := a.zeros(bottleneck/2), a.zeros(growth)
	for _, layer := range b.layers {
		layer.norm.activate(active[:steps*channels], all, total)
		layer.narrow.Apply(narrow, active, channels)
		// The context is the mean of the whole and of each 2 s, which here are the same.
		context := means(a, relu(narrow), bottleneck)
		vec.Scale(context, context, 2)
		layer.squeeze.Apply(squeezed, context, 0)
		layer.mask.Apply(mask, relu(squeezed), 0)
		vec.Sigmoid(mask, mask)
		local := convolve(a, layer.local, narrow, 3, b.dilation, 1)
		for step := range steps {
			vec.Mul(all[step*total+channels:][:growth], local[step*growth:], mask)
		}
		channels += growth
	}
	b.norm.activate(active, all, total)
	out := a.zeros(steps * b.transit.Outputs())
	b.transit.Apply(out, active, total)
	return out
}
