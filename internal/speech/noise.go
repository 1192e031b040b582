package speech

import (
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// The spectrum is judged in strips of stripBins, about 420 Hz. A single bin
	// of a single microphone flickers too much to tell noise from sound.
	stripBins = 27
	strips    = spectrum.Bins / stripBins

	// noiseSmoothing is the share of a new hop in the smoothed power: quick
	// enough to reach down into the gaps between words.
	noiseSmoothing = 0.35
	// noiseRate is the share of a new hop in the floor: 0.7 s of memory.
	noiseRate = 0.03
	// The input may start in a word. So the floor starts at startShare of the
	// first hop, and takes startHops to reach its full rate.
	startShare = 0.02
	startHops  = 25
	// A strip is averaged into the floor while it is within this factor of it.
	// The gate narrows during speech, which would otherwise creep in.
	quietGate  = 1.7
	speechGate = 1.25
	// Steady noise never dips to staleLevel of its mean, so a strip that does
	// shows that the floor is too high, and pulls it down at staleRate.
	staleLevel = 0.5
	staleRate  = 0.4

	// A sound that never lets up is noise. Without speech a second shows that;
	// with speech it takes long enough for a talker to have drawn breath.
	stretchHops     = hopsPerSecond / 4
	quietStretches  = 4
	speechStretches = 24
)

// noiseTracker follows the mean power a bin of whatever sounds steadily, by
// recursive averaging controlled by minima (Cohen and Berdugo 2002). The minima
// only open the gate, so their bias, which depends on the number of
// microphones, does not enter the floor.
type noiseTracker struct {
	floor           bins // always positive
	smoothed, ratio bins
	minima          [strips][speechStretches]float32 // least level over the floor, newest stretch first
	hops            int                              // taken in so far
	quietHops       int                              // since the last speech
}

func newNoiseTracker() *noiseTracker {
	n := new(noiseTracker)
	fill(n.floor[:], leastPower)
	return n
}

// update takes in a hop. speech says that a voice may be in it.
func (n *noiseTracker) update(power []float32, speech bool) {
	if n.hops == 0 {
		n.start(power)
	}
	gate, span := float32(quietGate), speechStretches
	if n.quietHops++; speech {
		gate, n.quietHops = speechGate, 0
	} else if n.quietHops > quietStretches*stretchHops {
		span = quietStretches
	}
	newStretch := n.hops%stretchHops == 0
	n.hops++
	rate := noiseRate * min(float32(n.hops)/startHops, 1)

	blend(n.smoothed[:], power, noiseSmoothing)
	vec.Div(n.ratio[:], n.smoothed[:], n.floor[:])
	for s := range strips {
		from, to := s*stripBins, (s+1)*stripBins
		level, minima := vec.Sum(n.ratio[from:to])/stripBins, n.minima[s][:]
		if newStretch {
			copy(minima[1:], minima)
		}
		if newStretch || level < minima[0] {
			minima[0] = level
		}
		switch {
		case level < staleLevel:
			blend(n.floor[from:to], n.smoothed[from:to], staleRate)
		case level < gate || level < gate*vec.Min(minima[:span]):
			blend(n.floor[from:to], power[from:to], rate)
		}
	}
	vec.Clamp(n.floor[:], n.floor[:], leastPower, mostPower)
}

// start guesses a floor from one hop. It is flat within each strip, so that a
// voice in that hop does not hide its own harmonics.
func (n *noiseTracker) start(power []float32) {
	copy(n.smoothed[:], power)
	for s := range strips {
		from, to := s*stripBins, (s+1)*stripBins
		fill(n.floor[from:to], vec.Sum(power[from:to])*startShare/stripBins+leastPower)
		fill(n.minima[s][:], mostPower)
	}
}

// blend moves mean towards x by the given share of the way.
func blend(mean, x []float32, share float32) {
	vec.Scale(mean, mean, 1-share)
	vec.AddScaled(mean, x, share)
}

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}
