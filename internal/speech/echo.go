package speech

import (
	"math"

	"talkerd/internal/dsp/vec"
)

const (
	// delays is how many past hops of the reference the model holds: 0.3 s for
	// the way to the loudspeaker, and 0.1 s of early echoes.
	delays = 20
	// paths adds one for all later echoes, which fall by lateDecay a hop: a T60 of 1 s.
	paths     = delays + 1
	lateDecay = 0.76

	// The reference is playing while it is playingSNR decibels over its own
	// floor, and its echo is expected for ringSeconds more.
	playingSNR, ringSeconds = 6, 1.5
	// firstWeight starts the model too loud: it then learns fastest, and errs towards silence.
	firstWeight = 1
	// No path falls under this share of the strongest, so that it can come back when the delay changes.
	leastPathShare = 1e-3
	// The bounds allow the echo to be 50 dB louder or quieter than the reference, and any bin 20 dB more.
	leastWeight, mostWeight = 1e-7, 1e5
	leastColour, mostColour = 1e-2, 1e2

	// A bin counts as at most surpriseCap times its prediction. The model then
	// follows the median, which a local talker's sparse harmonics hardly move.
	surpriseCap = 1.9
	// These are the steps a hop. Each path is seen in hundreds of bins, and a colour in one.
	pathRate   = 0.06
	colourRate = 0.02
	// doubleTalkRate slows learning while a local talker speaks. It does not stop, for the talker may be an unlearned echo.
	doubleTalkRate = 0.3
	// A path that reaches fewer than about fewBins bins over the noise learns more slowly.
	fewBins = 10
	// echoMargin is how many times the echo may exceed its prediction.
	echoMargin = 2
	// At first the margin is wider by doubtMargin, and learning faster by
	// doubtRate. That wears off with a time constant of doubtSeconds of playing.
	doubtMargin  = 20
	doubtRate    = 6
	doubtSeconds = 0.8
)

// echoModel predicts the power that the loudspeakers put into each bin, as a
// colour a bin times a weighted sum of the reference's past spectra. Both are
// learned by multiplicative steps down the Itakura-Saito divergence.
// It works on powers, so it needs no common clock
// and is not upset when people move.
type echoModel struct {
	past   [paths]*bins // newest first
	weight [paths]float32
	colour bins
	// power is the echo expected in this hop.
	power bins
	// doubt falls from 1 to 0 as the model learns.
	doubt        float32
	sincePlaying float32

	// In learn, reach is colour over floor, and surprise that times the relative error.
	reach, surprise bins
}

func newEchoModel() *echoModel {
	e := &echoModel{doubt: 1, sincePlaying: never}
	for p := range e.past {
		e.past[p] = new(bins)
	}
	fill(e.weight[:], firstWeight)
	fill(e.colour[:], 1)
	return e
}

// predict takes in a hop of the reference and its level over its own floor, in decibels.
func (e *echoModel) predict(reference []float32, snr float32) {
	oldest, late := e.past[delays-1], e.past[delays]
	blend(late[:], oldest[:], 1-lateDecay)
	copy(e.past[1:delays], e.past[:])
	e.past[0] = oldest
	vec.Clamp(oldest[:], reference, leastPower, mostPower)

	if e.sincePlaying += hopSeconds; snr > playingSNR {
		e.sincePlaying = 0
	}
	if !e.sounding() {
		return
	}
	clear(e.power[:])
	for p, past := range e.past {
		vec.AddScaled(e.power[:], past[:], e.weight[p])
	}
	vec.Mul(e.power[:], e.power[:], e.colour[:])
}

// sounding reports whether an echo is expected. Unless it is, power means nothing.
func (e *echoModel) sounding() bool { return e.sincePlaying < ringSeconds }

// margin is how many times the echo may exceed its prediction.
func (e *echoModel) margin() float32 { return echoMargin + doubtMargin*e.doubt }

// learn corrects the model by the power that was heard, where floor, the noise and the echo, was expected.
func (e *echoModel) learn(power, floor []float32, doubleTalk bool) {
	reach, surprise := e.reach[:], e.surprise[:]
	vec.Div(reach, e.colour[:], floor)
	vec.Div(surprise, power, floor)
	vec.Clamp(surprise, surprise, 0, surpriseCap)
	vec.Affine(surprise, surprise, 1, -1)
	vec.Mul(surprise, surprise, reach)

	haste := 1 + doubtRate*e.doubt
	if doubleTalk {
		haste *= doubleTalkRate
	}
	total, least := vec.Sum(e.weight[:]), max(leastPathShare*vec.Max(e.weight[:]), leastWeight)
	for p, past := range e.past {
		step := vec.Dot(past[:], surprise) / (vec.Dot(past[:], reach) + fewBins/total)
		e.weight[p] *= float32(math.Exp(float64(haste * pathRate * step)))
	}
	vec.Clamp(e.weight[:], e.weight[:], least, mostWeight)

	vec.Mul(surprise, surprise, e.power[:])
	vec.Div(surprise, surprise, e.colour[:])
	vec.Affine(surprise, surprise, haste*colourRate, 1)
	vec.Mul(e.colour[:], e.colour[:], surprise)
	vec.Clamp(e.colour[:], e.colour[:], leastColour, mostColour)

	if e.sincePlaying == 0 {
		e.doubt = max(e.doubt*(1-hopSeconds/doubtSeconds), leastPower)
	}
}
