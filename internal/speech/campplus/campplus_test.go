package campplus_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/input/models"
	"talkerd/internal/rig/testrig"
	"talkerd/internal/speech"
	"talkerd/internal/speech/embedding"
)

// glide returns a second of a gliding buzz whose harmonics swell and fade, over a faint hiss.
func glide() []float32 {
	samples := make([]float32, spectrum.Rate)
	for i := range samples {
		t, sum := float64(i)/spectrum.Rate, 0.0
		for h := 1.0; h < 40; h++ {
			sum += math.Sin(h*2*math.Pi*(120*t+8*math.Sin(2*math.Pi*1.5*t))) * (1.2 + math.Sin(0.7*h+9*t)) / h
		}
		samples[i] = float32(0.02*sum + 0.002*math.Sin(float64(i*i)/7))
	}
	return samples
}

// embed returns the last share that a stream gives for samples, which are all taken for speech.
func embed(stream embedding.Stream, samples []float32) (last embedding.Voice) {
	var hops speech.Block
	for i := range hops {
		hops[i].Speech = true
	}
	for block := range slices.Chunk(samples, spectrum.BlockSize) {
		if share := stream.Embed(&hops, block); share.Blocks > 0 {
			last = share.Voice
		}
	}
	return last
}

func published(tb testing.TB) embedding.Stream {
	tb.Helper()
	model, err := models.Load(testrig.PublishedModel(tb))
	if err != nil {
		tb.Fatal(err)
	}
	return model.NewStream()
}

// The reference is 3D-Speaker's PyTorch network, on the features of kaldi-native-fbank.
func TestTheEmbeddingIsTheReferenceImplementations(t *testing.T) {
	var want embedding.Voice
	file, err := os.ReadFile("testdata/glide.json")
	if err != nil || json.Unmarshal(file, &want.Sum) != nil {
		t.Fatal("cannot read the reference:", err)
	}
	got := embed(published(t), glide())
	if len(got.Sum) != len(want.Sum) {
		t.Fatalf("%d values, want %d", len(got.Sum), len(want.Sum))
	}
	for i := range want.Sum {
		if a, b := float64(got.Sum[i])/got.Norm(), float64(want.Sum[i])/want.Norm(); !(math.Abs(a-b) < 1e-3) {
			t.Fatalf("value %d of the unit vector is %.4f, want %.4f", i, a, b)
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	stream, samples := published(b), glide()
	embed(stream, samples)
	for b.Loop() {
		embed(stream, samples)
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N*len(samples))*spectrum.Rate, "CPU-s/s")
}
