package array

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// referenceHops is the number of hops, 0.5 s, over which the reference is correlated with the microphones.
	referenceHops = 5 * spectrum.HopsPerBlock
	// referenceMicrophones is the most microphones that it is correlated with.
	referenceMicrophones = 8
	// clearPeak is the z-score from which a peak of that correlation is a path.
	clearPeak = 7
	// A path is the room's if it reaches the reference from longestLag samples after a microphone to leastLead before it.
	longestLag, leastLead = spectrum.Window / 4, 1
)

// reference finds a reference channel that is a microphone. What a loudspeaker plays is on the reference
// before any microphone hears it. Sound that gets there no earlier than to a microphone began in the room.
type reference struct {
	suspicion
	channel int
	// cross holds each microphone's cross-spectrum with the reference, summed over hops.
	cross [referenceMicrophones][spectrum.Bins]complex64
	hops  int
	// sounded says that the room's level swung during those hops.
	sounded bool

	product   [spectrum.Bins]complex64
	magnitude [spectrum.Bins]float32
	gains     vec.Gains
	function  [spectrum.Window]float32
	fft       vec.FFT
}

// Overhear takes in one hop of the spectrum of the reference, which is on a channel, and of each microphone.
// It reports whether the reference can be trusted to hold only what the loudspeakers play.
func (h *Health) Overhear(channel int, bins []complex64, microphones [][]complex64) bool {
	if h.reference == nil {
		h.reference = &reference{channel: channel, gains: vec.NewGains(make([]float32, spectrum.Bins)), fft: vec.NewFFT(spectrum.Window)}
	}
	r := h.reference
	cross := r.cross[:min(len(microphones), referenceMicrophones)]
	for i := range cross {
		vec.MulConj(r.product[:], microphones[i*len(microphones)/len(cross)], bins)
		vec.AddComplex(cross[i][:], cross[i][:], r.product[:])
	}
	if r.hops++; r.hops == referenceHops {
		r.judge(cross)
		clear(cross)
		r.hops, r.sounded = 0, false
		h.conclude()
	}
	return !r.holds
}

// judge weighs the correlations. A reference that leads proves nothing, since a lectern's microphone
// leads too while its own talker speaks. Only sound in the room that it does not carry at all clears it.
func (r *reference) judge(cross [][spectrum.Bins]complex64) {
	carried := false
	for i := range cross {
		lead, found := r.peak(cross[i][:])
		if carried = carried || found; found && lead >= -longestLag && lead <= leastLead {
			r.add(verdict / 3)
			return
		}
	}
	if r.sounded && !carried {
		r.add(-verdict / 10)
	}
}

// peak returns by how many samples the reference leads a microphone, by GCC-PHAT, and whether that is clear.
func (r *reference) peak(cross []complex64) (lead int, found bool) {
	magnitude, function := r.magnitude[:], r.function[:]
	vec.Power(magnitude, cross)
	for k, power := range magnitude {
		magnitude[k] = float32(1 / math.Sqrt(float64(power)+math.SmallestNonzeroFloat32))
	}
	r.gains.Set(magnitude)
	vec.MulReal(cross, cross, r.gains)
	r.fft.Inverse(function, cross)
	vec.Abs(function, function)
	lead = vec.ArgMax(function)
	found = function[lead]*function[lead] > clearPeak*clearPeak*vec.Dot(function, function)/spectrum.Window
	return (lead+spectrum.Window/2)%spectrum.Window - spectrum.Window/2, found
}
