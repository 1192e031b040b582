package speech

import (
	"math"
	"math/rand/v2"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/rig/simulator/voice"
)

// hannPower is the mean power a bin of white noise of unit variance: the sum of the squared window.
const hannPower = 3.0 * spectrum.Window / 8

func samples(seconds float64) int { return int(math.Round(seconds * spectrum.Rate)) }

// hopAt is the index of the hop that ends at a time.
func hopAt(seconds float64) int { return samples(seconds)/spectrum.Hop - 1 }

// hiss returns white noise with a standard deviation.
func hiss(seed uint64, seconds, sigma float64) []float32 {
	rng, signal := rand.New(rand.NewPCG(seed, 1)), make([]float32, samples(seconds))
	for i := range signal {
		signal[i] = float32(sigma * rng.NormFloat64())
	}
	return signal
}

// babble returns the nth synthetic voice, with a power of about one.
func babble(n int, seconds float64) []float32 {
	signal, stream := make([]float32, samples(seconds)), voice.Synthetic(n).Open(rand.New(rand.NewPCG(uint64(n), 2)))
	stream.Begin()
	stream.Read(signal)
	return signal
}

// buzz returns twelve harmonics, falling as a sawtooth's do, of a pitch that is a function of time.
func buzz(seconds float64, hz func(t float64) float64) []float32 {
	signal, phase := make([]float32, samples(seconds)), 0.0
	for i := range signal {
		phase += 2 * math.Pi * hz(float64(i)/spectrum.Rate) / spectrum.Rate
		for h := 1.0; h <= 12; h++ {
			signal[i] += float32(math.Sin(h*phase) / h)
		}
	}
	return signal
}

// mix adds part to signal from a time on, and returns signal.
func mix(signal []float32, at float64, part []float32, gain float32) []float32 {
	vec.AddScaled(signal[samples(at):], part, gain)
	return signal
}

// spectra returns the power spectrum of each hop.
func spectra(signal []float32) (powers []bins) {
	stft := spectrum.NewSTFT()
	for ; len(signal) >= spectrum.Hop; signal = signal[spectrum.Hop:] {
		stft.Push(signal[:spectrum.Hop])
		powers = append(powers, bins(stft.Power))
	}
	return powers
}

// analyze returns each hop's result and floor. reference may be nil.
func analyze(signal, reference []float32) (hops []Hop, floors []bins) {
	analyzer, references := NewAnalyzer(), spectra(reference)
	for i, power := range spectra(signal) {
		var played []float32
		if reference != nil {
			played = references[i][:]
		}
		if analyzer.Analyze(power[:], played); (i+1)%spectrum.HopsPerBlock == 0 {
			hops = append(hops, analyzer.Detect()[:]...)
		}
		floors = append(floors, bins(analyzer.Floor()))
	}
	return hops, floors
}

// speakingShare returns how much of the time between two moments lies within Hangover after a hop with Speech.
func speakingShare(hops []Hop, from, to float64) float64 {
	first, speaking, last := hopAt(from)+1, 0, -hopsPerSecond
	for i, hop := range hops[:hopAt(to)+1] {
		if hop.Speech {
			last = i
		}
		if i >= first && i-last <= Hangover*hopsPerSecond {
			speaking++
		}
	}
	return float64(speaking) / float64(hopAt(to)+1-first)
}

func abs(x float32) float32 { return max(x, -x) }
