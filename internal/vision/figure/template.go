package figure

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/internal/vision/head"
)

const (
	// A template has columns by rows samples, spacing head widths apart. The first headRows are on the head, and the rest on the chest.
	columns, rows, headRows, spacing = 5, 9, 5, 0.2
	// chestDrop, in head widths, passes over the neck, beside which the background shows.
	chestDrop = 0.6
	// A sample that differs by otherLevels, in brightness or twice in colour, shows something else.
	otherLevels = 40
)

// A template is a grid of brightness and colour over a head and chest.
type template [3][columns * rows]float32

// take samples the view at h. Beyond the picture's edge it repeats the edge.
func (t *template) take(view *change.View, h head.Head) {
	const width, height = change.Width, change.Height
	tall := h.Size * view.Aspect * height / width
	for row := range rows {
		down := spacing * float64(row-headRows/2)
		if row >= headRows {
			down += chestDrop
		}
		y := min(max(h.Y-0.5+down*tall, 0), height-1.001)
		upper, fy := int(y), float32(y-math.Floor(y))
		for column := range columns {
			x := min(max(h.X-0.5+spacing*float64(column-columns/2)*h.Size, 0), width-1.001)
			i, fx := upper*width+int(x), float32(x-math.Floor(x))
			luma := view.Luma.V[i:][:width+2]
			above, below := luma[0]+fx*(luma[1]-luma[0]), luma[width]+fx*(luma[width+1]-luma[width])
			nearest, sample := i+int(fx+0.5)+width*int(fy+0.5), row*columns+column
			t[0][sample], t[1][sample], t[2][sample] = above+fy*(below-above), 2*float32(view.Image.Cb[nearest]), 2*float32(view.Image.Cr[nearest])
		}
	}
}

// mismatch returns the share of other that differs from t, from 0 to 1.
func (t *template) mismatch(other *template) float64 {
	var sum float32
	for i := range t[0] {
		off := vec.Magnitude(t[0][i]-other[0][i]) + vec.Magnitude(t[1][i]-other[1][i]) + vec.Magnitude(t[2][i]-other[2][i])
		sum += min(off, otherLevels)
	}
	return float64(sum) / (otherLevels * columns * rows)
}

// search moves h downhill in mismatch by ever smaller steps, and returns where it ends and the mismatch there.
func (t *template) search(view *change.View, starts ...head.Head) (h head.Head, best float64) {
	var found template
	best = math.Inf(1)
	try := func(at head.Head) {
		found.take(view, at)
		if mismatch := t.mismatch(&found); mismatch < best {
			h, best = at, mismatch
		}
	}
	for _, start := range starts {
		try(start)
	}
	for _, step := range [...]float64{0.24, 0.12, 0.06, 0.03} {
		for _, way := range [...][2]float64{{1, 0}, {0, 1}} {
			from := h
			if try(head.Head{X: from.X + step*way[0]*h.Size, Y: from.Y + step*way[1]*h.Size, Size: h.Size}); h == from {
				try(head.Head{X: from.X - step*way[0]*h.Size, Y: from.Y - step*way[1]*h.Size, Size: h.Size})
			}
		}
	}
	return h, best
}

// colours are the mean brightness and colour of a chest, which tell people apart from any side.
type colours [3]float64

func (t *template) chest() (c colours) {
	for plane := range t {
		chest := t[plane][headRows*columns:]
		c[plane] = float64(vec.Sum(chest)) / float64(len(chest))
	}
	return c
}
