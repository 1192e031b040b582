package embedding

import (
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech"
)

// Blocks returns the Voice of each block of one channel's samples. It is empty where nobody speaks.
func Blocks(model Model, samples []float32) []Voice {
	stft, analyzer, stream := spectrum.NewSTFT(), speech.NewAnalyzer(), model.NewStream()
	voices, run := make([]Voice, len(samples)/spectrum.BlockSize), 0
	for i := range voices {
		block := samples[i*spectrum.BlockSize:][:spectrum.BlockSize]
		for hop := range slices.Chunk(block, spectrum.Hop) {
			stft.Push(hop)
			analyzer.Analyze(stft.Power, nil)
		}
		hops := analyzer.Detect()
		if run++; !analyzer.Speaking() {
			stream.Reset()
			run = 0
			continue
		}
		share, blocks := stream.Embed(hops, block)
		for covered := range min(blocks, run) {
			voices[i-covered].Add(share, 1)
		}
	}
	return voices
}
