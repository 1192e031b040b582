package tdoa

import "math"

// A precursor is sought from so many of a Correlation's values before a path, which is about 2 m, to so few.
const earliest, latest = 100 * Oversample, 3 * Oversample

// Precursor returns how strongly sound reaches the microphones before it would by paths of
// the given lengths, in metres, on the scale of Response. Nothing precedes the direct path,
// so this is high for a place that fits c only by taking an echo at some microphone.
func (c *Correlation) Precursor(lengths []float64) float64 {
	sum, microphones := 0.0, 0.0
	for m := range lengths {
		var profile [earliest - latest]float32
		var count, highest float32
		for p, pair := range c.Pairs {
			if !c.Active[p] || pair.Weight > 1 || m != pair.A && m != pair.B {
				continue
			}
			count++
			values, step := c.Of(p), 1
			if m == pair.A {
				step = -1
			}
			at := int(math.Round(pair.Delay(lengths)*Oversample)) + pair.Reach + step*latest
			for i := 0; i < len(profile) && at >= 0 && at < len(values); i, at = i+1, at+step {
				profile[i] += values[at]
			}
		}
		if count > 0 {
			for _, value := range profile {
				highest = max(highest, value)
			}
			sum, microphones = sum+float64(highest*highest/(count*count)), microphones+1
		}
	}
	return c.gain() * math.Sqrt(sum/max(microphones, 1))
}

// Between returns the correlation of a source with its own echo, on the scale of Response,
// given the lengths of the paths of each to the microphones, in metres.
func (c *Correlation) Between(direct, echo []float64) float64 {
	sum, count := 0.0, 0.0
	for p, pair := range c.Pairs {
		if c.Active[p] && pair.Weight == 1 {
			sum += c.At(p, (echo[pair.A]-direct[pair.B])/MetresPerSample) + c.At(p, (direct[pair.A]-echo[pair.B])/MetresPerSample)
			count++
		}
	}
	return c.gain() * sum / max(count, 1)
}

// gain is the Response to a correlation of 1 in every pair.
func (c *Correlation) gain() float64 {
	sum := 0.0
	for p, pair := range c.Pairs {
		if c.Active[p] {
			sum += pair.Weight
		}
	}
	return sum / c.Norm()
}
