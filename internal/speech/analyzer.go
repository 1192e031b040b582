// Package speech turns the shared power spectrum, a hop at a time, into what
// the other stages know of a voice: the floor of noise and loudspeaker echo,
// whether someone speaks, their pitch and their MFCCs.
//
// Speech is told from other sound by its voicing: harmonics that last, and
// whose pitch moves. Level over the floor only extends what voicing has begun.
// Every measure is a ratio, so the input's gain does not matter.
package speech

import "talkerd/internal/dsp/spectrum"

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
	// never is the time, in seconds, since something that has not happened.
	never = 1e6
)

// bins holds a value for each frequency of the spectrum.
type bins = [spectrum.Bins]float32

// Hop is what was heard in one 20 ms hop.
type Hop struct {
	Speech bool    // a voice other than the far end's is sounding; no hangover
	Voiced bool    // the speech has a pitch
	Pitch  float32 // Hz; 0 unless Voiced
	SNR    float32 // dB over the floor
	FarEnd bool    // the reference channel carries speech, or did within Hangover
	MFCC   [Coefficients]float32
}

// Analyzer follows one room. It is not safe for concurrent use.
type Analyzer struct {
	room, farEnd *listener
	echo         *echoModel
	cepstrum     *cepstrum
}

// NewAnalyzer returns an Analyzer that has heard nothing yet.
func NewAnalyzer() *Analyzer {
	return &Analyzer{room: newListener(), farEnd: newListener(), echo: newEchoModel(), cepstrum: newCepstrum()}
}

// Analyze takes the next hop: power is the mean power a bin of the healthy
// microphones, and reference that of the loudspeaker's channel, or nil.
func (a *Analyzer) Analyze(power, reference []float32) Hop {
	var echo *echoModel
	if reference != nil {
		if a.echo.predict(reference, a.farEnd.listen(reference, nil).SNR); a.echo.sounding() {
			echo = a.echo
		}
	}
	hop := a.room.listen(power, echo)
	hop.FarEnd = a.farEnd.detector.speaking()
	a.cepstrum.compute(&hop.MFCC, power)
	return hop
}

// Floor returns the power a bin that is no local talker's: steady noise and
// the loudspeaker's echo. It is always positive. The next call of Analyze overwrites it.
func (a *Analyzer) Floor() []float32 { return a.room.floor[:] }
