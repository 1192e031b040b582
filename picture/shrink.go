package picture

import (
	"encoding/binary"

	"talkerd/internal/dsp/vec"
)

// ShrinkLuma sets dst to p's brightness, 0 to 255, averaged over each of dst's
// cells. Width over dst.W must be even and equal to Height over dst.H: 160x90, 80x45 or 32x18.
func (p *Picture) ShrinkLuma(dst *Map) { shrink(dst, p.Image.Y, Width) }

// ShrinkChroma does the same for the two colour planes, where 128 is grey. The maps may be 80x45 or 16x9.
func (p *Picture) ShrinkChroma(cb, cr *Map) {
	shrink(cb, p.Image.Cb, Width/2)
	shrink(cr, p.Image.Cr, Width/2)
}

// shrink averages square blocks of a plane that is width samples wide. It adds
// eight samples at a time, as four sums of pairs in the 16-bit lanes of a word.
func shrink(dst *Map, plane []uint8, width int) {
	const evenBytes = 0x00ff00ff00ff00ff
	side := width / dst.W
	scale := 1 / float32(side*side)
	var words [Width / 8]uint64
	var lanes [Width / 2]int16
	for y := range dst.H {
		sums := words[:width/8]
		clear(sums)
		for r := range side {
			row := plane[(y*side+r)*width:][:width]
			for i := range sums {
				word := binary.LittleEndian.Uint64(row[8*i:])
				sums[i] += word&evenBytes + word>>8&evenBytes
			}
		}
		row := dst.Row(y)
		if side == 2 {
			for i, sum := range sums {
				*(*[4]int16)(lanes[4*i:]) = [4]int16{int16(sum), int16(sum >> 16), int16(sum >> 32), int16(sum >> 48)}
			}
			vec.FromInt16(row, lanes[:], scale)
			continue
		}
		pair := uint(0)
		for x := range row {
			var sum uint16
			for range side / 2 {
				sum += uint16(sums[pair/4] >> (pair % 4 * 16))
				pair++
			}
			row[x] = scale * float32(sum)
		}
	}
}
