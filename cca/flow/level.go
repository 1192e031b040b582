package flow

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// windowSigma, in cells, is the reach of the neighbourhood taken to move as one.
	windowSigma = 1.35
	// stiffness, in squared grey levels a pixel, is the texture below which a
	// cell keeps to its earlier estimate. It is about the camera's noise.
	stiffness = 1.5
)

// level estimates flow at one size of the pyramid.
type level struct {
	flows [2]Field     // forward and backward
	mask  *picture.Map // 1 in cells, else 0
	cells []int32

	slopeX, slopeY, product *picture.Map    // by pixel
	own, pooled             [3]*picture.Map // structure tensor xx, xy, yy: of each cell, and of its window
	inverse                 []float32       // mask over the pooled tensor's determinant
	pull                    Field           // right-hand side of the normal equations
	window                  *picture.Blur
}

func newLevel(w, h int) *level {
	cw, ch := half(w), half(h)
	l := &level{
		flows: [2]Field{newField(cw, ch), newField(cw, ch)}, mask: picture.NewMap(cw, ch), cells: make([]int32, 0, cw*ch),
		slopeX: picture.NewMap(w, h), slopeY: picture.NewMap(w, h), product: picture.NewMap(w, h),
		inverse: make([]float32, cw*ch), pull: newField(cw, ch), window: picture.NewBlur(cw, ch, windowSigma),
	}
	for i := range l.own {
		l.own[i], l.pooled[i] = picture.NewMap(cw, ch), picture.NewMap(cw, ch)
	}
	return l
}

// selectAbove keeps the cells where mask exceeds least.
func (l *level) selectAbove(least float32) {
	l.cells = l.cells[:0]
	for i, v := range l.mask.V {
		l.mask.V[i] = 0
		if v > least {
			l.mask.V[i] = 1
			l.cells = append(l.cells, int32(i))
		}
	}
}

// prepare computes what depends on the middle picture alone. Cells at rest are
// left out of each window, so that a still background does not hold back what moves before it.
func (l *level) prepare(middle *picture.Map, h *halver) {
	picture.Gradient(l.slopeX.V, l.slopeY.V, middle)
	for i, pair := range [3][2]*picture.Map{{l.slopeX, l.slopeX}, {l.slopeX, l.slopeY}, {l.slopeY, l.slopeY}} {
		vec.Mul(l.product.V, pair[0].V, pair[1].V)
		h.halve(l.own[i], l.product)
		vec.Mul(l.own[i].V, l.own[i].V, l.mask.V)
		l.window.Apply(l.pooled[i], l.own[i])
	}
	xx, xy, yy := l.pooled[0].V, l.pooled[1].V, l.pooled[2].V
	vec.Affine(xx, xx, 1, stiffness)
	vec.Affine(yy, yy, 1, stiffness)
	vec.Mul(l.inverse, xy, xy)
	vec.Scale(l.inverse, l.inverse, -1)
	vec.MulAdd(l.inverse, xx, yy)
	vec.Div(l.inverse, l.mask.V, l.inverse)
	vec.Scale(xy, xy, -1) // as the inverse has it
}

// inherit starts one direction's flow from the coarser level's, or from rest.
func (l *level) inherit(coarser *level, direction int) {
	flow := l.flows[direction]
	flow.clear()
	if coarser == nil {
		return
	}
	from, w := coarser.flows[direction], uint32(l.mask.W)
	for _, cell := range l.cells {
		parent := uint32(cell)/w/2*(w/2) + uint32(cell)%w/2
		flow.X.V[cell], flow.Y.V[cell] = 2*from.X.V[parent], 2*from.Y.V[parent]
	}
}

// refine takes one Gauss-Newton step. Each cell's mismatch is linearised about
// that cell's own estimate, so one warp of the picture serves every window.
func (l *level) refine(flow Field, middle, target *picture.Map) {
	l.pull.clear()
	x, y, w := l.pull.X.V, l.pull.Y.V, uint32(l.mask.W)
	for _, cell := range l.cells {
		u, v := flow.X.V[cell], flow.Y.V[cell]
		alongX, alongY := l.mismatch(middle, target, int(uint32(cell)%w*2), int(uint32(cell)/w*2), u, v)
		x[cell] = l.own[0].V[cell]*u + l.own[1].V[cell]*v - alongX
		y[cell] = l.own[1].V[cell]*u + l.own[2].V[cell]*v - alongY
	}
	l.window.Apply(l.pull.X, l.pull.X)
	l.window.Apply(l.pull.Y, l.pull.Y)
	vec.AddScaled(x, flow.X.V, stiffness)
	vec.AddScaled(y, flow.Y.V, stiffness)
	l.solve(flow.X.V, l.pooled[2].V, x, y)
	l.solve(flow.Y.V, l.pooled[0].V, y, x)
}

// solve sets dst to one row of the inverse tensor times the pull.
func (l *level) solve(dst, diagonal, same, other []float32) {
	vec.Mul(dst, diagonal, same)
	vec.MulAdd(dst, l.pooled[1].V, other)
	vec.Mul(dst, dst, l.inverse)
}

// mismatch returns the mean of the gradient times the error of brightness over
// the cell whose first pixel is (x, y), if it moved by (u, v). A cell that
// leaves the picture has none.
func (l *level) mismatch(middle, target *picture.Map, x, y int, u, v float32) (alongX, alongY float32) {
	w, toX, toY := middle.W, float32(x)+u, float32(y)+v
	if !(toX >= 0 && toY >= 0 && toX < float32(w-2) && toY < float32(middle.H-2)) || y+1 == middle.H {
		return 0, 0
	}
	left, top := int(toX), int(toY)
	fx, fy := toX-float32(left), toY-float32(top)
	to, at := top*w+left, y*w+x
	row := target.V[to : to+3]
	a, b := row[0]+fx*(row[1]-row[0]), row[1]+fx*(row[2]-row[1])
	for range 2 {
		to += w
		row = target.V[to : to+3]
		c, d := row[0]+fx*(row[1]-row[0]), row[1]+fx*(row[2]-row[1])
		was, gx, gy := middle.V[at:at+2], l.slopeX.V[at:at+2], l.slopeY.V[at:at+2]
		first, second := a+fy*(c-a)-was[0], b+fy*(d-b)-was[1]
		alongX += gx[0]*first + gx[1]*second
		alongY += gy[0]*first + gy[1]*second
		a, b, at = c, d, at+w
	}
	return alongX / 4, alongY / 4
}
