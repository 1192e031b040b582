// Package speech turns the shared power spectrum, a hop at a time, into what
// the other stages know of a voice: the noise floor, whether someone speaks,
// their pitch and their MFCCs.
package speech

import (
	"math"

	"talkerd/internal/spectrum"
	"talkerd/internal/vec"
)

// Hangover is how long, in seconds, a talker still counts as speaking after a
// hop with Speech. It bridges the pauses between words.
const Hangover = 0.4

const (
	hopsPerSecond = spectrum.Rate / spectrum.Hop
	binHz         = float64(spectrum.Rate) / spectrum.Window
	// leastPower keeps ratios and logarithms finite. It lies under the
	// rounding noise of 24-bit samples.
	leastPower = 1e-14
	// fillHops is how many hops the window takes to fill after silence.
	fillHops = spectrum.Window / spectrum.Hop
)

// Hop is what was heard in one 20 ms hop.
type Hop struct {
	Speech bool    // a voice other than the far end's is sounding; no hangover
	Voiced bool    // the speech has a pitch
	Pitch  float32 // Hz; 0 unless Voiced
	SNR    float32 // dB over the floor
	FarEnd bool    // the reference channel carries speech
	MFCC   [Coefficients]float32
}

// Analyzer follows one room. It is not safe for concurrent use.
type Analyzer struct {
	noise    noiseTracker
	pitch    *pitchFinder
	cepstrum *cepstrum
	floor    bins
	ratio    bins

	soundHops, run, sinceVoice int
	lastHz, envelope           float32
}

// NewAnalyzer returns an Analyzer that has heard nothing yet.
func NewAnalyzer() *Analyzer {
	a := &Analyzer{pitch: newPitchFinder(), cepstrum: newCepstrum(), sinceVoice: hopsPerSecond}
	vec.Affine(a.floor[:], a.floor[:], 0, leastPower)
	return a
}

// Analyze takes the next hop: power is the mean power a bin of the healthy
// microphones, and reference that of the loudspeaker's channel, or nil.
func (a *Analyzer) Analyze(power, _ []float32) Hop {
	var hop Hop
	a.cepstrum.compute(&hop.MFCC, power)
	a.sinceVoice++
	if a.soundHops++; vec.Max(power) < leastPower {
		a.soundHops = 0
	}
	if a.soundHops <= fillHops {
		return hop
	}
	a.noise.update(power, a.sinceVoice < 25)
	vec.Affine(a.floor[:], a.noise.floor[:], 1, leastPower)
	vec.Div(a.ratio[:], power, a.floor[:])
	level := vec.Sum(a.ratio[8:256]) / 248
	hop.SNR = 10 * float32(math.Log10(float64(max(level, 1))))

	hz, strength := a.pitch.find(power, a.floor[:])
	voiced := strength > 0.5
	switch {
	case !voiced:
		a.run = 0
	case hz < 1.1*a.lastHz && a.lastHz < 1.1*hz:
		a.run++
	default:
		a.run = 1
	}
	a.lastHz = hz
	if a.run >= 3 {
		a.sinceVoice = 0
	}
	a.envelope = max(0.75*a.envelope, level-1)
	hop.Speech = a.sinceVoice < 25 && level > 1.7 && level-1 >= a.envelope
	hop.Speech = hop.Speech || a.run == 3
	if hop.Speech && voiced {
		hop.Voiced, hop.Pitch = true, hz
	}
	return hop
}

// Floor returns the power a bin that is no local talker, always positive. The
// next call of Analyze overwrites it.
func (a *Analyzer) Floor() []float32 { return a.floor[:] }
