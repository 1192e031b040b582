package embedding

import (
	"iter"
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech"
)

// Shares embeds one channel's samples. It yields the index of each block in which someone is speaking, and what the model gives for it.
func Shares(model Model, samples []float32) iter.Seq2[int, Share] {
	return func(yield func(int, Share) bool) {
		stft, analyzer, stream := spectrum.NewSTFT(), speech.NewAnalyzer(), model.NewStream()
		for i := range len(samples) / spectrum.BlockSize {
			block := samples[i*spectrum.BlockSize:][:spectrum.BlockSize]
			for hop := range slices.Chunk(block, spectrum.Hop) {
				stft.Push(hop)
				analyzer.Analyze(stft.Power, nil)
			}
			if hops := analyzer.Detect(); !analyzer.Speaking() {
				stream.Reset()
			} else if !yield(i, stream.Embed(hops, block)) {
				return
			}
		}
	}
}
