package speech

import (
	_ "embed"
	"sync"

	"talkerd/internal/dsp/nn"
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

const (
	// These three are part of the network, as tools/train/vad.py defines it. Each band's baseline
	// moves baselineRate of the way to it in a block, and no rise over it counts for more than mostRise nepers.
	vadTaps, baselineRate, mostRise = 3, 0.1, 8
	// A hop is speech if its log odds exceed holdOdds straight after another. A silent room mostly
	// stays silent, so the bar rises to onsetOdds over lullSeconds.
	holdOdds, onsetOdds, lullSeconds = 0.5, 3.5, 3
)

//go:embed vad.safetensors
var vadFile []byte

var vadLayers = sync.OnceValue(func() map[string]*nn.Dense { return nn.MustLoad(vadFile) })

// vad is the voice activity detector of one signal: a causal convolution over hops, and a GRU over
// blocks. It sees each hop's spectral shape and its rise over the recent past, so the gain does not matter.
type vad struct {
	hop, block *nn.Conv
	gru        *nn.GRU
	out        *nn.Dense

	baseline Bands
	started  bool
	inputs   [spectrum.HopsPerBlock * 2 * MelBands]float32
	features []float32
	odds     [spectrum.HopsPerBlock]float32
	// quiet is the time since the last hop of speech, in seconds.
	quiet float32
}

func newVAD() *vad {
	layers := vadLayers()
	return &vad{
		hop: nn.NewConv(layers["hop"], vadTaps, 1, spectrum.HopsPerBlock), block: nn.NewConv(layers["block"], 1, 1, 1),
		gru: nn.NewGRU(layers["gru.ih"], layers["gru.hh"]), out: layers["out"],
		features: make([]float32, layers["out"].Inputs()), quiet: never,
	}
}

// speaking reports whether there was speech within the hangover.
func (v *vad) speaking() bool { return v.quiet < Hangover }

// detect takes in a block, and returns which of its hops are speech. None is if it is ruled out.
func (v *vad) detect(block *[spectrum.HopsPerBlock]Bands, ruledOut bool) (speech [spectrum.HopsPerBlock]bool) {
	v.describe(block)
	local := v.block.Push(v.hop.Push(v.inputs[:]))
	copy(v.features[copy(v.features, local):], v.gru.Push(local))
	v.out.Apply(v.odds[:], v.features, 0)
	for i, odds := range v.odds {
		v.quiet += hopSeconds
		if speech[i] = !ruledOut && odds > holdOdds+(onsetOdds-holdOdds)*min(v.quiet/lullSeconds, 1); speech[i] {
			v.quiet = 0
		}
	}
	return speech
}

// describe sets the network's inputs.
func (v *vad) describe(block *[spectrum.HopsPerBlock]Bands) {
	rate := float32(baselineRate)
	if !v.started {
		rate, v.started = 1, true
	}
	vec.Scale(v.baseline[:], v.baseline[:], 1-rate)
	for i := range block {
		vec.AddScaled(v.baseline[:], block[i][:], rate/spectrum.HopsPerBlock)
	}
	for i := range block {
		shape, rise := v.inputs[2*i*MelBands:][:MelBands], v.inputs[(2*i+1)*MelBands:][:MelBands]
		block[i].Shape(shape)
		vec.Sub(rise, block[i][:], v.baseline[:])
		vec.Clamp(rise, rise, -mostRise, mostRise)
	}
}
