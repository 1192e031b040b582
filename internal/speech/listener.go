package speech

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// fillHops is how many hops the window takes to fill after silence.
	fillHops = spectrum.Window / spectrum.Hop
	// Most of a voice's power lies in these bins, 150 Hz to 4 kHz.
	voiceLow, voiceHigh = 10, 256
	// A vowel has most of that under bodyHigh, 800 Hz; clicks and squeaks have not.
	bodyHigh = 52
	// Pitch is sought only while the lowest band is this many times the floor.
	audible = 1.3
)

// bandEdges part the bins into the bands of the first formant, of the higher
// formants, and of fricatives: 110 Hz, 1 kHz, 3 kHz and 7 kHz.
var bandEdges = [bands + 1]int{7, 64, 192, 448}

const bands = 3

// features is what a hop's spectrum says of a voice.
type features struct {
	level    [bands]float32 // mean ratio to the floor
	excessDB float32        // power in excess of the floor
	body     float32        // share of that power under bodyHigh
	pitches  [candidates]candidate
}

// listener finds speech in one signal: the microphones', or the reference.
type listener struct {
	noise    *noiseTracker
	pitch    *pitchFinder
	detector *detector

	floor, scratch, ratio bins
	soundHops             int // since digital silence, up to a full window
}

func newListener() *listener {
	l := &listener{noise: newNoiseTracker(), pitch: newPitchFinder(), detector: newDetector()}
	l.floor = l.noise.floor
	return l
}

// listen takes in a hop, and the model of the echo in it, or nil if there is none.
func (l *listener) listen(power []float32, echo *echoModel) Hop {
	// A muted input says nothing about the room's noise, which will be back.
	if l.soundHops = min(l.soundHops+1, fillHops+1); vec.Max(power) < leastPower {
		l.soundHops = 0
	}
	if l.soundHops > fillHops {
		l.noise.update(power, echo != nil || l.detector.speaking())
	}
	if l.soundHops == 0 || l.noise.hops == 0 {
		return l.detector.decide(&features{excessDB: silentDB})
	}
	l.floor = l.noise.floor
	if echo == nil {
		vec.Div(l.ratio[:], power, l.floor[:])
	} else {
		l.discount(power, echo)
	}
	f := l.measure()
	hop := l.detector.decide(&f)
	hop.SNR = decibels(max(mean(l.ratio[voiceLow:voiceHigh]), 1))
	return hop
}

// discount adds the echo to the floor, and shrinks the ratio towards 1 where
// the echo is most of that floor, since it is known only within a margin.
func (l *listener) discount(power []float32, echo *echoModel) {
	vec.Add(l.floor[:], l.floor[:], echo.power[:])
	l.scratch = l.floor
	vec.AddScaled(l.scratch[:], echo.power[:], echo.margin())
	vec.Sub(l.ratio[:], power, l.floor[:])
	vec.Div(l.ratio[:], l.ratio[:], l.scratch[:])
	vec.Affine(l.ratio[:], l.ratio[:], 1, 1)
	echo.learn(power, l.floor[:], l.detector.speaking())
}

// measure sums up the ratio of the present hop.
func (l *listener) measure() features {
	excess := l.scratch[:voiceHigh]
	vec.Affine(excess, l.ratio[:], 1, -1)
	vec.Clamp(excess, excess, 0, mostPower)
	vec.Mul(excess, excess, l.floor[:])
	total := vec.Sum(excess[voiceLow:]) + leastPower
	f := features{excessDB: decibels(total), body: vec.Sum(excess[voiceLow:bodyHigh]) / total}
	for b := range f.level {
		f.level[b] = mean(l.ratio[bandEdges[b]:bandEdges[b+1]])
	}
	if f.level[0] > audible {
		f.pitches = l.pitch.find(l.ratio[:])
	}
	return f
}

func mean(x []float32) float32 { return vec.Sum(x) / float32(len(x)) }

func decibels(power float32) float32 { return 10 * float32(math.Log10(float64(power))) }
