package speech

import (
	"math"

	"talkerd/internal/spectrum"
	"talkerd/internal/vec"
)

const (
	// noiseSmoothing is the share of a new hop in the smoothed power: quick
	// enough to reach down into the gaps between words.
	noiseSmoothing = 0.3
	// noiseRate is the share of a new hop in the floor: half a second's memory.
	noiseRate = 0.04
	// A bin is averaged into the floor while its smoothed power is within this
	// factor of it. The gate narrows during speech, which would creep in.
	quietGate, speechGate = 3, 1.4
	// noiseCeiling holds the floor within this factor of the smoothed power.
	// Steady noise hardly ever dips so far, so only a stale floor is cut.
	noiseCeiling = 6

	// The floor is lifted to the least power of the last stretches of
	// stretchHops. A second without speech shows that a new sound is noise;
	// with speech it takes long enough for a talker to have drawn breath.
	stretchHops     = hopsPerSecond / 2
	quietStretches  = 2
	speechStretches = 16
)

type bins = [spectrum.Bins]float32

// noiseTracker follows the mean power a bin of whatever sounds steadily. It is
// recursive averaging controlled by minima (Cohen and Berdugo 2002; Martin
// 2001). The minima only bound the average, so their bias, which depends on the
// number of microphones, need not be known.
type noiseTracker struct {
	floor, smoothed bins
	minima          [speechStretches]bins // a ring
	least           bins
	hops            int // taken in so far
	quietHops       int // since the last speech
}

// update takes in a hop. speech says that a voice may be in it.
func (n *noiseTracker) update(power []float32, speech bool) {
	if n.hops == 0 {
		copy(n.floor[:], power)
		copy(n.smoothed[:], power)
	}
	gate := float32(quietGate)
	n.quietHops++
	if speech {
		gate, n.quietHops = speechGate, 0
	}
	minimum := &n.minima[n.hops/stretchHops%speechStretches]
	if n.hops%stretchHops == 0 {
		for k := range minimum {
			minimum[k] = math.MaxFloat32
		}
	}
	n.hops++
	rate := max(noiseRate, 1/float32(n.hops))
	young := n.hops < 10
	for k, p := range power[:spectrum.Bins] {
		smoothed, floor := n.smoothed[k], n.floor[k]
		smoothed += max(rate, noiseSmoothing) * (p - smoothed)
		if smoothed < gate*floor || young {
			floor += rate * (p - floor)
		}
		if floor > noiseCeiling*smoothed {
			floor = noiseCeiling * smoothed
		}
		if smoothed < minimum[k] {
			minimum[k] = smoothed
		}
		n.smoothed[k], n.floor[k] = smoothed, floor
	}
	if n.hops%stretchHops == 0 {
		n.lift()
	}
}

// lift raises the floor to what every recent hop has exceeded.
func (n *noiseTracker) lift() {
	done := n.hops / stretchHops
	span := speechStretches
	if n.quietHops >= quietStretches*stretchHops {
		span = quietStretches
	}
	n.least = n.minima[(done-1)%speechStretches]
	for i := max(done-span, 0); i < done-1; i++ {
		vec.Lesser(n.least[:], n.least[:], n.minima[i%speechStretches][:])
	}
	vec.Greater(n.floor[:], n.floor[:], n.least[:])
}
