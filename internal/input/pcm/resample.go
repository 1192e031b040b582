package pcm

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// The low-pass filter is a Kaiser-windowed sinc. Going down to 16 kHz it is
// flat to 7.2 kHz, and what could fold back below that is 75 dB down.
const (
	filterSpan = 48  // samples at the lower of the two rates: a delay of 1.5 ms at 16 kHz
	kaiserBeta = 7.4 // the stop band's depth, by Kaiser's formula
)

// resampler is a polyphase filter from one rate to spectrum.Rate. It uses no
// sample later than the one it makes, and one filter serves every channel, so
// the delays between channels are kept exactly.
type resampler struct {
	up, down int         // output rate over input rate, in lowest terms
	phases   [][]float32 // taps for each fraction i/up of an input sample, oldest first
	phase    int         // where the last output fell past its newest input sample, in 1/up
}

func newResampler(rate int) *resampler {
	common := gcd(rate, spectrum.Rate)
	r := &resampler{up: spectrum.Rate / common, down: rate / common}
	stretch := max(1, float64(rate)/spectrum.Rate)
	taps := 8 * int(math.Ceil(filterSpan*stretch/8)) // whole vectors
	half := float64(taps) / 2
	for phase := range r.up {
		filter := make([]float32, taps)
		for i := range filter {
			offset := half - 1 - float64(i) + float64(phase)/float64(r.up)
			window := besselI0(kaiserBeta * math.Sqrt(1-offset*offset/(half*half)))
			filter[i] = float32(sinc(offset/stretch) * window)
		}
		vec.Scale(filter, filter, 1/vec.Sum(filter))
		r.phases = append(r.phases, filter)
	}
	return r
}

// history is how many earlier samples must precede the new ones.
func (r *resampler) history() int { return len(r.phases[0]) }

// needs is how many new input samples make the next block.
func (r *resampler) needs() int { return (r.phase + spectrum.BlockSize*r.down) / r.up }

// block fills each channel of dst from that of src, which holds history()
// samples and then needs(). It leaves the next block's history at src's start.
func (r *resampler) block(dst, src [][]float32) {
	taps, used := r.history(), r.needs()
	for c, in := range src {
		r.filter(dst[c], in)
		copy(in, in[used:used+taps])
	}
	r.phase = (r.phase + spectrum.BlockSize*r.down) % r.up
}

func (r *resampler) filter(dst, in []float32) {
	whole, fraction := r.down/r.up, r.down%r.up
	if fraction == 0 {
		vec.Decimate(dst, in[whole:], r.phases[0], whole)
		return
	}
	at, phase := 0, r.phase
	for i := range dst {
		at, phase = at+whole, phase+fraction
		if phase >= r.up {
			at, phase = at+1, phase-r.up
		}
		dst[i] = vec.Dot(r.phases[phase], in[at:])
	}
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// besselI0 is the modified Bessel function of order zero, by its power series.
func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-10*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
