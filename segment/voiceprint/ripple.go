package voiceprint

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// rippleLags is how much of the cepstrum is kept, in samples: 30 ms, the longest
	// echo that a window resolves, and twice the period of the lowest voice.
	rippleLags = 480
	// Bins under lowBin hold rumble, and those from highBin on are cut by resamplers and codecs.
	lowBin, highBin = 5, 485
	// deepest is the lowest power, over the hop's mean, that counts. Below lie a codec's holes.
	deepest = 1e-7
	// The cepstrum falls as 1/lag up to about envelopeLags. Undoing that, and a gain of rippleGain, makes it fill an int8.
	envelopeLags = 30
	rippleGain   = 500
)

// Ripple is the fine structure of a frame's spectrum, which MFCCs smooth away:
// its real cepstrum from lag 1 on. It holds the voice's harmonics and the early
// echoes of the talker's seat, and does not depend on the input's gain.
type Ripple [rippleLags]int8

// Cepstrum measures Ripples. It is not safe for concurrent use.
type Cepstrum struct {
	fft      vec.FFT
	hops     int
	sum, log [highBin - lowBin]float32
	bins     [spectrum.Bins]complex64
	lags     [spectrum.Window]float32
}

// NewCepstrum returns a Cepstrum that has heard nothing.
func NewCepstrum() *Cepstrum { return &Cepstrum{fft: vec.NewFFT(spectrum.Window)} }

// Add takes in the power spectrum of one hop.
func (c *Cepstrum) Add(power []float32) {
	const tiny = 1e-30 // keeps the logarithm of silence finite
	band := power[lowBin:highBin]
	vec.Affine(c.log[:], band, 1, deepest*vec.Sum(band)/float32(len(band))+tiny)
	vec.Log(c.log[:], c.log[:])
	vec.Add(c.sum[:], c.sum[:], c.log[:])
	c.hops++
}

// Finish sets dst to the Ripple of the hops since the last call: zero if there were none.
func (c *Cepstrum) Finish(dst *Ripple) {
	for k := range c.bins {
		c.bins[k] = complex(c.sum[min(max(k-lowBin, 0), len(c.sum)-1)], 0)
	}
	c.fft.Inverse(c.lags[:], c.bins[:])
	gain := rippleGain / float32(max(c.hops, 1))
	for i := range dst {
		lag := float32(i + 1)
		v := gain * c.lags[i+1] * lag / (lag + envelopeLags)
		dst[i] = int8(int(min(max(v, -127), 127)+128.5) - 128)
	}
	clear(c.sum[:])
	c.hops = 0
}
