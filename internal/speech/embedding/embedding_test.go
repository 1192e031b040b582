package embedding

import (
	"math/rand/v2"
	"testing"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/rig/simulator/voice"
	"talkerd/internal/speech"
)

// heard returns the embedding of a synthetic voice saying something of its own, at some gain over a faint hiss.
func heard(n int, seed uint64, seconds int, gain float32) (sum Voice) {
	rng, samples := rand.New(rand.NewPCG(seed, 1)), make([]float32, seconds*spectrum.Rate)
	voice.Synthetic(n).Open(rng).Read(samples)
	for i := range samples {
		samples[i] = gain * (samples[i] + 0.03*float32(rng.NormFloat64()))
	}
	for _, share := range Shares(Builtin(), samples) {
		sum.Add(share.Voice, float32(share.Blocks))
	}
	return sum
}

func TestAVoiceIsKnownAgainAtAnyGainAndAnotherIsNot(t *testing.T) {
	room := Builtin().Scoring().Room
	man, quietly, woman := heard(0, 1, 8, 0.1), heard(0, 2, 8, 0.001), heard(1, 3, 8, 0.1)
	if same, different := room.LLR(man, quietly), room.LLR(man, woman); same < 2 || different > -2 {
		t.Errorf("the LLR is %.1f for one voice, and %.1f for two", same, different)
	}
}

func TestMoreSpeechSaysMoreAndNoneSaysNothing(t *testing.T) {
	room := Builtin().Scoring().Room
	room.Size = 2
	var last float64
	for _, seconds := range []float64{0, 0.3, 1, 3, 10} {
		llr := room.LLR(Voice{[]float32{1, 0}, 20}, Voice{[]float32{0, 1}, seconds})
		if seconds == 0 && llr != 0 || seconds > 0 && llr >= last {
			t.Errorf("%v s of an unlike voice give %.2f, after %.2f", seconds, llr, last)
		}
		last = llr
	}
}

func BenchmarkEmbed(b *testing.B) {
	var hops speech.Block
	for i := range hops {
		hops[i].Speech = true
	}
	for stream := Builtin().NewStream(); b.Loop(); {
		stream.Embed(&hops, nil)
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N*spectrum.BlockSize)*spectrum.Rate, "CPU-s/s")
}
