package tdoa

import (
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// slice is the number of samples, 2 ms, over which the power of the high frequencies is taken.
	slice       = 32
	blockSlices = spectrum.BlockSize / slice
	// A slice is a click if it has clickRise times the power of each of lull slices, which end one before it.
	clickRise, lull = 4, 6
	// lateSlices is how many of a block's last slices belong to the next frame: the window is still shut on them.
	lateSlices = spectrum.Window / 4 / slice
	// witnesses is the most microphones that are asked.
	witnesses = 5
)

// Clicks finds the frames in which sound starts suddenly. A key or a knock rises
// within a millisecond; a voice, but for a few consonants, takes ten or more.
type Clicks struct {
	// powers holds each witness's slices of the latest block, after those carried over from the one before.
	powers [witnesses][lull + 1 + lateSlices + blockSlices]float32
	edges  [spectrum.BlockSize]float32
}

// Hear takes in a block of each microphone's samples, and reports whether most of them heard a click.
func (c *Clicks) Hear(samples [][]float32) bool {
	asked, votes := min(len(samples), witnesses), 0
	for w := range asked {
		block, powers := samples[w*len(samples)/asked], c.powers[w][:]
		carried := copy(powers, powers[blockSlices:])
		vec.Sub(c.edges[1:], block[1:], block)
		for i := range blockSlices {
			edges := c.edges[i*slice:][:slice]
			powers[carried+i] = vec.Dot(edges, edges)
		}
		for i := range blockSlices {
			if power := powers[i+lull+1]; power > clickRise*powers[i] && power > clickRise*slices.Max(powers[i:i+lull]) {
				votes++
				break
			}
		}
	}
	return 2*votes >= asked
}
