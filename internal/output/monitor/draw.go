package monitor

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"

	"talkerd/picture"
)

const (
	// longerSide is that of a drawing, in pixels: twice the picture's, so that a box has a fine line.
	longerSide = 2 * picture.Width
	quality    = 80
	// thickestHeat is how much of the picture the peak of the heatmap hides, out of 255.
	thickestHeat = 130
	// boxLine is the thickness of the box, in pixels.
	boxLine = 2
)

// Blank returns a JPEG that shows nothing, to replace the last picture on a viewer's screen.
func Blank() []byte { return encode(image.NewGray(image.Rect(0, 0, picture.Width, picture.Height))) }

func encode(drawing image.Image) []byte {
	var data bytes.Buffer
	_ = jpeg.Encode(&data, drawing, &jpeg.Options{Quality: quality}) // Only a failed write or a side over 65535 pixels is an error.
	return data.Bytes()
}

// plane is one component of an image, with no padding.
type plane struct {
	pix  []uint8
	w, h int
}

func planes(of *image.YCbCr) [3]plane {
	w, h := of.Rect.Dx(), of.Rect.Dy()
	return [3]plane{{of.Y, w, h}, {of.Cb, w / 2, h / 2}, {of.Cr, w / 2, h / 2}}
}

// draw returns the picture in the camera's own shape, with the marks over it.
func draw(pic *picture.Picture, over marks) *image.YCbCr {
	even := func(side float64) int { return max(2*int(side/2+0.5), 2) }
	bounds := image.Rect(0, 0, even(longerSide*min(pic.Aspect, 1)), even(longerSide/max(pic.Aspect, 1)))
	drawing := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420)
	sources := planes(pic.Image)
	for component, to := range planes(drawing) {
		to.stretch(sources[component])
		if heat := over.heat; heat != nil {
			to.veil(plane{heat.Pix, heat.Rect.Dx(), heat.Rect.Dy()}, component)
		}
	}
	if over.box.Area() > 0 {
		luma := planes(drawing)[0]
		luma.outline(over.box, boxLine+2, 0, 40)
		luma.outline(over.box, boxLine, 1, 255)
	}
	return drawing
}

// stretch fills p with from, by bilinear interpolation.
func (p plane) stretch(from plane) {
	columns, rows := taps(p.w, from.w), taps(p.h, from.h)
	for y, row := range rows {
		above, below, to := from.pix[row.first*from.w:], from.pix[row.second*from.w:], p.pix[y*p.w:]
		for x, column := range columns {
			to[x] = mix(mix(above[column.first], above[column.second], column.weight), mix(below[column.first], below[column.second], column.weight), row.weight)
		}
	}
}

// tap names the two samples that a new one lies between, and the second's weight out of 255.
type tap struct{ first, second, weight int }

func taps(to, from int) []tap {
	all := make([]tap, to)
	for i := range all {
		at := max((float64(i)+0.5)*float64(from)/float64(to)-0.5, 0)
		all[i] = tap{int(at), min(int(at)+1, from-1), int(255 * (at - float64(int(at))))}
	}
	return all
}

func mix(a, b uint8, weight int) uint8 {
	return uint8((int(a)*(255-weight) + int(b)*weight + 127) / 255)
}

// veil lays heat over one component: clear where it is cold, then red, and yellow at its peak.
func (p plane) veil(heat plane, component int) {
	var tint [256]uint8
	for level := range tint {
		y, cb, cr := color.RGBToYCbCr(255, uint8(40+level*level/360), 20)
		tint[level] = [3]uint8{y, cb, cr}[component]
	}
	levels := plane{make([]uint8, len(p.pix)), p.w, p.h}
	levels.stretch(heat)
	for i, level := range levels.pix {
		p.pix[i] = mix(p.pix[i], tint[level], min(2*int(level), 255)*thickestHeat/255)
	}
}

// outline draws the sides of box, inset and so thick, in pixels.
func (p plane) outline(box picture.Box, thickness, inset int, value uint8) {
	w, h := float64(p.w), float64(p.h)
	outer := image.Rect(int(box[0]*w), int(box[1]*h), int(box[2]*w), int(box[3]*h)).Intersect(image.Rect(0, 0, p.w, p.h)).Inset(inset)
	inner := outer.Inset(thickness)
	for y := outer.Min.Y; y < outer.Max.Y; y++ {
		for x := outer.Min.X; x < outer.Max.X; x++ {
			if !image.Pt(x, y).In(inner) {
				p.pix[y*p.w+x] = value
			}
		}
	}
}
