// Package speech is the front end. From the shared power spectrum it gives the
// other stages what they know of a voice: the floor of noise and loudspeaker
// echo, voice activity (VAD), pitch, log mel bands and MFCCs.
package speech

import (
	"math"
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// Hangover is how long, in seconds, a talker still counts as speaking after a
// hop with Speech. It bridges the pauses between words.
const Hangover = 0.44

const (
	hopsPerSecond = spectrum.Rate / spectrum.Hop
	hopSeconds    = 1.0 / hopsPerSecond
	binHz         = float64(spectrum.Rate) / spectrum.Window
	// leastPower keeps ratios and logarithms finite. It lies under the
	// rounding noise of 24-bit samples.
	leastPower, mostPower = 1e-14, 1e20
	// While the far end speaks, sound within echoSNR decibels of the floor is what is left of its echo.
	echoSNR = 1.5
	// never is the time, in seconds, since something that has not happened.
	never = 1e6
)

// bins holds a value for each frequency of the spectrum.
type bins = [spectrum.Bins]float32

// Hop is what was heard in one 20 ms hop.
type Hop struct {
	Speech bool    // a voice other than the far end's is sounding; no hangover
	FarEnd bool    // the reference channel carries speech, or did within Hangover
	Pitch  float32 // Hz, of the harmonics that stand out most; 0 if none do
	SNR    float32 // dB over the floor
	Bands  Bands   // without the far end's echo
	MFCC   [Coefficients]float32
}

// Block holds the hops of one frame.
type Block = [spectrum.HopsPerBlock]Hop

// Analyzer follows one room. It is not safe for concurrent use.
type Analyzer struct {
	room, farEnd *channel
	echo         *echoModel
	pitch        *pitchFinder
	talk         talkLevel

	residual bins
	block    Block
	hops     int // of the block so far
}

// NewAnalyzer returns an Analyzer that has heard nothing yet.
func NewAnalyzer() *Analyzer {
	return &Analyzer{room: newChannel(), farEnd: newChannel(), echo: newEchoModel(), pitch: newPitchFinder()}
}

// Analyze takes the next hop: power is the mean power a bin of the healthy microphones, and reference
// that of the loudspeaker's channel, or nil. Its Speech and FarEnd are left to Detect.
func (a *Analyzer) Analyze(power, reference []float32) *Hop {
	echoing := false
	if reference != nil {
		a.farEnd.measure(reference, false)
		a.farEnd.bands[a.hops].set(reference)
		a.echo.predict(reference, a.farEnd.snr())
		echoing = a.echo.sounding()
	}
	if a.room.measure(power, echoing) && echoing {
		a.suppressEcho(power)
		power = a.residual[:]
	}
	hop := &a.block[a.hops]
	hop.SNR, hop.Pitch = a.room.snr(), a.pitch.find(a.room.ratio[:])
	hop.Bands.set(power)
	a.talk.hear(power)
	hop.Bands.cepstrum(&hop.MFCC)
	a.room.bands[a.hops] = hop.Bands
	a.hops++
	return hop
}

// Detect finds the speech in the block whose hops Analyze has been given, and returns it. The next hop overwrites it.
func (a *Analyzer) Detect() *Block {
	echo := a.farEnd.vad.speaking() && !slices.ContainsFunc(a.block[:], func(hop Hop) bool { return hop.SNR > echoSNR })
	speech := a.room.vad.detect(&a.room.bands, a.talk.background(&a.block) || echo)
	a.talk.follow(slices.Contains(speech[:], true))
	if a.farEnd.measured {
		a.farEnd.vad.detect(&a.farEnd.bands, false)
	} else {
		a.farEnd.vad.quiet = never
	}
	for i := range a.block {
		a.block[i].Speech, a.block[i].FarEnd = speech[i], a.farEnd.vad.speaking()
	}
	a.hops = 0
	a.farEnd.measured = false
	return &a.block
}

// Speaking reports whether there was speech within Hangover of the end of the latest block.
func (a *Analyzer) Speaking() bool { return a.room.vad.speaking() }

// Floor returns the power a bin that is no local talker's: steady noise and
// the loudspeaker's echo. It is always positive. The next call of Analyze overwrites it.
func (a *Analyzer) Floor() []float32 { return a.room.floor[:] }

// suppressEcho adds the echo to the room's floor, and sets residual to the power as it would be over the noise
// alone. The echo is known only within a margin, so the ratio shrinks towards 1 where it is most of the floor.
func (a *Analyzer) suppressEcho(power []float32) {
	room, echo, residual := a.room, a.echo.power[:], a.residual[:]
	floor, ratio, noise := room.floor[:], room.ratio[:], room.noise.floor[:]
	vec.Add(floor, noise, echo)
	copy(residual, floor)
	vec.AddScaled(residual, echo, a.echo.margin())
	vec.Sub(ratio, power, floor)
	vec.Div(ratio, ratio, residual)
	vec.Affine(ratio, ratio, 1, 1)
	vec.Mul(residual, ratio, noise)
	a.echo.learn(power, floor, room.vad.speaking())
}

func mean(x []float32) float32 { return vec.Sum(x) / float32(len(x)) }

func decibels(power float32) float32 { return 10 * float32(math.Log10(float64(power))) }
