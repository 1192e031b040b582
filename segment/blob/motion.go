// Package blob finds the part of the picture that moves while someone speaks:
// the difference images of section III and the eigen-blobs of section IV-B of
// Vajaria, Sarkar and Kasturi (2008).
package blob

import (
	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/picture"
)

// The grid of a Motion: a seated person across a meeting room is about five cells wide.
const (
	Width  = 48
	Height = 27
	Cells  = Width * Height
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

// Set makes m the difference image of changed, which says from 0 to 1 how surely each place has just
// changed: that is thresholded, dilated and downsampled.
func (m *Motion) Set(changed *picture.Map) {
	const fineWidth, fineHeight, stride = change.Width, change.Height, change.Width + 2
	var moved [(fineHeight + 2) * stride]uint8 // with a margin, for the dilation
	for y := range fineHeight {
		row := changed.Row(y)
		if vec.Max(row) < 1 {
			continue
		}
		for x, sure := range row {
			if i := (y+1)*stride + x + 1; sure >= 1 {
				moved[i-stride], moved[i-1], moved[i], moved[i+1], moved[i+stride] = 1, 1, 1, 1, 1
			}
		}
	}
	for y := range Height {
		top, bottom := y*fineHeight/Height, (y+1)*fineHeight/Height
		var columns [fineWidth]uint8
		for row := top; row < bottom; row++ {
			for x, v := range moved[(row+1)*stride+1:][:fineWidth] {
				columns[x] += v
			}
		}
		for x := range Width {
			left, right, count := x*fineWidth/Width, (x+1)*fineWidth/Width, 0
			for _, v := range columns[left:right] {
				count += int(v)
			}
			m[y*Width+x] = uint8(255 * count / ((right - left) * (bottom - top)))
		}
	}
}
