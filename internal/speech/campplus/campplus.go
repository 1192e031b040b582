// Package campplus runs CAM++ (Wang, Zheng, Chen, Cheng and Chen 2023), a published
// speaker encoder. Its weights go in, and out comes an embedding.Model.
package campplus

import (
	_ "embed"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/speech"
	"talkerd/internal/speech/embedding"
)

// Name is that of the model.
const Name = "campplus"

// The latest windowBlocks of speech are embedded after every stepBlocks. A longer window would hold two voices too often.
const windowBlocks, stepBlocks = 10, 5

//go:embed scoring.json
var scoringFile []byte

type model struct {
	*network
	scoring embedding.Scoring
}

// New returns the model with the tensors of 3D-Speaker's checkpoint, by name. They must all be there.
func New(tensors map[string][]float32) embedding.Model {
	return &model{newNetwork(tensors), embedding.MustParseScoring(scoringFile)}
}

func (m *model) Name() string               { return Name }
func (m *model) Scoring() embedding.Scoring { return m.scoring }

func (m *model) NewStream() embedding.Stream {
	return &stream{network: m.network, bank: newFilterbank()}
}

type stream struct {
	network *network
	bank    *filterbank
	arena   arena
	// window holds the samples of the latest blocks with speech, and ages how many blocks ago each came.
	window []float32
	ages   []int
	// fresh counts those that have not been embedded.
	fresh int
}

func (s *stream) Reset() { s.window, s.ages, s.fresh = s.window[:0], s.ages[:0], 0 }

func (s *stream) Embed(hops *speech.Block, samples []float32) embedding.Share {
	for i := range s.ages {
		s.ages[i]++
	}
	spoken := 0
	for i := range hops {
		if hops[i].Speech {
			spoken++
		}
	}
	if 2*spoken < len(hops) {
		return embedding.Share{}
	}
	if len(s.ages) == windowBlocks {
		s.window, s.ages = s.window[:copy(s.window, s.window[spectrum.BlockSize:])], s.ages[:copy(s.ages, s.ages[1:])]
	}
	s.window, s.ages = append(s.window, samples...), append(s.ages, 1)
	if s.fresh++; s.fresh < stepBlocks {
		return embedding.Share{}
	}
	s.fresh, s.arena.used = 0, 0
	sum := s.network.embed(&s.arena, s.bank.features(&s.arena, s.window))
	// The new speech is shared out among the blocks of the window. A short window is noisier, and counts for less.
	blocks := s.ages[0]
	share := embedding.Voice{Sum: sum, Seconds: stepBlocks * spectrum.BlockSize / float64(spectrum.Rate*blocks)}
	vec.Scale(sum, sum, float32(share.Seconds*float64(len(s.ages))/windowBlocks/share.Norm()))
	return embedding.Share{Voice: share, Blocks: blocks}
}

// arena hands out the activations of one embedding, and keeps its memory for the next.
type arena struct {
	memory []float32
	used   int
}

// zeros returns n zeros.
func (a *arena) zeros(n int) []float32 {
	if a.used+n > len(a.memory) {
		a.memory, a.used = make([]float32, len(a.memory)+len(a.memory)/2+n), 0
	}
	part := a.memory[a.used : a.used+n : a.used+n]
	a.used += n
	clear(part)
	return part
}
