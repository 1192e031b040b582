package pcm

import "talkerd/internal/dsp/vec"

const (
	// mixMemory is the share of the past that each block keeps, which makes about three seconds.
	mixMemory = 0.97
	// opposed is the correlation with the other channels beyond which a channel cancels more than it adds.
	opposed = -0.5
)

// Mixer averages channels into one. It turns over a channel that would cancel
// those before it, as one with a reversed cable does. The zero Mixer is ready.
type Mixer struct{ channels []polarity }

// polarity compares a channel with the sum of those before it, by running sums of their products.
type polarity struct {
	reversed         bool
	both, own, other float64
}

// Mix averages all the channels of block into the first, and returns that one.
func (m *Mixer) Mix(block [][]float32) [][]float32 {
	if m.channels == nil {
		m.channels = make([]polarity, len(block)-1)
	}
	sum := block[0]
	for c, channel := range block[1:] {
		if m.channels[c].judge(channel, sum) {
			vec.Scale(channel, channel, -1)
		}
		vec.Add(sum, sum, channel)
	}
	vec.Scale(sum, sum, 1/float32(len(block)))
	return block[:1]
}

func (p *polarity) judge(own, other []float32) (reversed bool) {
	p.both = mixMemory*p.both + scatter(own, other)
	p.own = mixMemory*p.own + scatter(own, own)
	p.other = mixMemory*p.other + scatter(other, other)
	if p.both*p.both > opposed*opposed*p.own*p.other {
		p.reversed = p.both < 0
	}
	return p.reversed
}

// scatter is the sum of products about the means, so that a steady offset counts for nothing.
func scatter(a, b []float32) float64 {
	return float64(vec.Dot(a, b)) - float64(vec.Sum(a))*float64(vec.Sum(b))/float64(len(a))
}
