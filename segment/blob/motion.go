// Package blob finds the part of the picture that moves while someone speaks:
// the difference images of section III and the eigen-blobs of section IV-B of
// Vajaria, Sarkar and Kasturi (2008).
package blob

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

// The grid of a Motion: a seated person across a meeting room is about five cells wide.
const (
	Width  = 48
	Height = 27
	Cells  = Width * Height
)

const (
	fineWidth, fineHeight = picture.Width / 2, picture.Height / 2
	// A pixel has moved if its brightness changed by leastChange of 255 and by
	// noiseMargin times the picture's mean change, which is mostly noise.
	leastChange, noiseMargin = 3, 4
	// A picture of which more than mostMoving has changed shows a change of light or a moving camera.
	mostMoving = 0.6
	// longestGap, in seconds, is the most that two pictures may be apart to be compared.
	longestGap = 0.6
)

// Motion is a difference image: for each cell, the share of it that moved, from 0 to 255.
type Motion [Cells]uint8

// Floats sets dst to the shares, from 0 to 1.
func (m *Motion) Floats(dst []float32) {
	dst = dst[:Cells]
	for i, v := range m {
		dst[i] = shares[v]
	}
}

var shares = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i) / 255
	}
	return table
}()

// Differ turns pictures into difference images.
type Differ struct {
	now, before *picture.Map
	beforeT     float64
	change      []float32
	moved       [(fineHeight + 2) * (fineWidth + 2)]uint8 // with a margin, for the dilation
}

// NewDiffer returns a Differ that has seen no picture.
func NewDiffer() *Differ {
	return &Differ{
		now: picture.NewMap(fineWidth, fineHeight), before: picture.NewMap(fineWidth, fineHeight),
		beforeT: -2 * longestGap, change: make([]float32, fineWidth*fineHeight),
	}
}

// Push sets dst to what moved since the picture before: the difference is
// thresholded, dilated and downsampled. It reports false if that says nothing
// about people, because there was no recent picture, or the whole of it changed.
func (d *Differ) Push(dst *Motion, pic *picture.Picture) bool {
	d.now, d.before = d.before, d.now
	pic.ShrinkLuma(d.now)
	gap := pic.T - d.beforeT
	d.beforeT = pic.T
	if gap > longestGap {
		return false
	}
	const mostNoise = 20 // grey levels; a larger mean change is no camera's noise
	vec.Sub(d.change, d.now.V, d.before.V)
	vec.Abs(d.change, d.change)
	level := min(max(leastChange, noiseMargin*vec.Sum(d.change)/float32(len(d.change))), mostNoise)

	const stride = fineWidth + 2
	clear(d.moved[:])
	for y := range fineHeight {
		row := d.change[y*fineWidth:][:fineWidth]
		if vec.Max(row) <= level {
			continue
		}
		for x, change := range row {
			if change > level {
				i := (y+1)*stride + x + 1
				d.moved[i-stride], d.moved[i-1], d.moved[i], d.moved[i+1], d.moved[i+stride] = 1, 1, 1, 1, 1
			}
		}
	}
	return float64(d.downsample(dst)) <= mostMoving*fineWidth*fineHeight
}

// downsample sets dst from the moved pixels, and returns their number.
func (d *Differ) downsample(dst *Motion) (total int) {
	for y := range Height {
		top, bottom := y*fineHeight/Height, (y+1)*fineHeight/Height
		var columns [fineWidth]uint8
		for row := top; row < bottom; row++ {
			for x, moved := range d.moved[(row+1)*(fineWidth+2)+1:][:fineWidth] {
				columns[x] += moved
			}
		}
		for x := range Width {
			left, right, count := x*fineWidth/Width, (x+1)*fineWidth/Width, 0
			for _, moved := range columns[left:right] {
				count += int(moved)
			}
			dst[y*Width+x] = 0
			if count > 0 {
				dst[y*Width+x] = uint8(255 * count / ((right - left) * (bottom - top)))
			}
			total += count
		}
	}
	return total
}
