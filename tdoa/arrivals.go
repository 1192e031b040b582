package tdoa

import (
	"math"
	"slices"

	"talkerd/array"
	"talkerd/internal/dsp/vec"
)

const (
	// spare is how much wider than stated a doubted array may prove to be.
	spare = 1.25
	// anchors is the most microphones from which the search for arrivals starts, and sweeps how often it visits each.
	anchors, sweeps = 8, 3
	// clearPath is the z-score, over all of a microphone's pairs, from which a peak is a path.
	clearPath = 6.0
	// candidates is the most paths given for a microphone, and faintest the least share of the strongest
	// that one may have. Behind a talker's head, or close to a wall, an echo can beat the direct sound.
	candidates, faintest = 8, 0.25
	// ripple is how far, in samples, a peak's own side lobes reach.
	ripple = 4
	// fineSteps is the number of delays tried within one value, for the last refinement.
	fineSteps = 16
)

// AllPairs pairs every two microphones of an array whose description is in doubt.
// Each pair reaches across the whole array, since any channel may be any microphone.
func AllPairs(g *array.Geometry) []Pair {
	reach := Oversample * min(int(spare*g.Span()/MetresPerSample)+slack, longestDelay)
	var pairs []Pair
	for b := range g.Microphones {
		for a := range b {
			pairs = append(pairs, Pair{A: a, B: b, Zero: len(pairs)*(2*reach+1) + reach, Reach: reach, Weight: 1})
		}
	}
	return pairs
}

// Arrivals returns, for each microphone, the strongest paths by which one still source reaches it, the
// highest first, with delays from an arbitrary moment. c must be of AllPairs. No geometry
// is used: the highest paths are those on whose differences all the pairs agree best.
func (c *Correlation) Arrivals() [][]Peak {
	last := c.Pairs[len(c.Pairs)-1]
	count := last.B + 1
	best := &alignment{c, c.votes(), make([]int, count), make([]float32, 4*last.Reach+1)}
	agreed := float32(math.Inf(-1))
	for i := range min(count, anchors) {
		trial := &alignment{c, best.weights, make([]int, count), best.scores}
		if score := trial.settle(i * count / min(count, anchors)); score > agreed {
			best, agreed = trial, score
		}
	}

	highest := make([]float64, count)
	for m, at := range best.at {
		highest[m] = float64(at) / Oversample
	}
	for range sweeps {
		for m := range highest {
			highest[m] = c.refine(highest, m, highest[m])
		}
	}
	arrivals := make([][]Peak, count)
	for m := range arrivals {
		arrivals[m] = peaksOf(best.profile(m, everyone))
		for i, peak := range arrivals[m] {
			arrivals[m][i].Delay = c.refine(highest, m, peak.Delay)
		}
	}
	return arrivals
}

// peaksOf returns the paths in a profile, the highest first, and takes them out of it.
func peaksOf(profile []float32) []Peak {
	reach := len(profile) / 2
	one := Correlation{Pairs: []Pair{{Zero: reach, Reach: reach}}, Values: profile}
	least := max(faintest*vec.Max(profile), clearPath)
	var peaks []Peak
	for range candidates {
		for _, peak := range one.Peaks(make([]Peak, 0, 1), 0, math.Inf(-1), math.Inf(1), least) {
			peaks = append(peaks, peak)
			one.Notch(0, peak.Delay-ripple, peak.Delay+ripple)
		}
	}
	return peaks
}

// votes returns weights that bring the higher pairs down to the median. Two microphones
// side by side correlate best by far, but agree as well on an echo as on the direct sound.
func (c *Correlation) votes() []float32 {
	weights := make([]float32, len(c.Pairs))
	var heights []float32
	for p := range weights {
		if weights[p] = vec.Max(c.Of(p)); c.Active[p] {
			heights = append(heights, weights[p])
		}
	}
	slices.Sort(heights)
	for p, height := range weights {
		if height > 0 {
			weights[p] = min(heights[len(heights)/2]/height, 1)
		}
	}
	return weights
}

// alignment is a guess at each microphone's arrival, counted in a Correlation's values.
type alignment struct {
	*Correlation
	weights []float32
	at      []int
	// scores is the latest profile. Its middle stands for an arrival of zero.
	scores []float32
}

const everyone = -1

// profile returns the z-score of each arrival at microphone m, given that at one witness, or at everyone else.
func (a *alignment) profile(m, witness int) []float32 {
	clear(a.scores)
	var witnesses float64
	for p, pair := range a.Pairs {
		other, sign := pair.B, 1
		if m == pair.B {
			other, sign = pair.A, -1
		}
		if m != pair.A && m != pair.B || witness != everyone && other != witness || !a.Active[p] {
			continue
		}
		witnesses++
		for i, value := range a.Of(p) {
			if k := len(a.scores)/2 + a.at[other] + sign*(i-pair.Reach); k >= 0 && k < len(a.scores) {
				a.scores[k] += a.weights[p] * value
			}
		}
	}
	vec.Scale(a.scores, a.scores, float32(1/math.Sqrt(max(witnesses, 1))))
	return a.scores
}

// climb moves microphone m to the top of its profile, and returns the height of that.
func (a *alignment) climb(m, witness int) float32 {
	scores := a.profile(m, witness)
	top := slices.Max(scores)
	a.at[m] = slices.Index(scores, top) - len(scores)/2
	return top
}

// settle aligns every microphone with one, then each with all, and returns how well they agree.
func (a *alignment) settle(anchor int) (score float32) {
	for m := range a.at {
		if m != anchor {
			a.climb(m, anchor)
		}
	}
	for range sweeps {
		score = 0
		for m := range a.at {
			score += a.climb(m, everyone)
		}
	}
	return score
}

// refine returns the arrival at microphone m, within one value of near, that agrees best with the others' arrivals.
func (c *Correlation) refine(arrivals []float64, m int, near float64) float64 {
	best, highest := near, 0.0
	for step := -fineSteps; step <= fineSteps; step++ {
		trial, sum := near+float64(step)/fineSteps/Oversample, 0.0
		for p, pair := range c.Pairs {
			switch m {
			case pair.A:
				sum += c.At(p, trial-arrivals[pair.B])
			case pair.B:
				sum += c.At(p, arrivals[pair.A]-trial)
			}
		}
		if sum > highest {
			best, highest = trial, sum
		}
	}
	return best
}
