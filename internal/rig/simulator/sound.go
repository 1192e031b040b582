package simulator

import (
	"math"
	"math/rand/v2"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/rig/simulator/acoustics"
)

const (
	mismatch     = 1.5 // decibels by which a microphone's sensitivity may be off
	clippingGain = 316 // 50 dB
)

// A recorder plays everything that sounds, and captures it as the device would.
type recorder struct {
	scene       *Scene
	field       *acoustics.Field
	noises      []*noisemaker
	loudspeaker *speaker
	playing     []float32 // the loudspeaker's delay line, newest last

	rng         *rand.Rand
	sensitivity []float32
	hiss        float64 // standard deviation of each microphone's own noise
	dry, wires  [BlockSize]float32
}

func newRecorder(scene *Scene) *recorder {
	room := acoustics.Room{Size: scene.Size, T60: scene.T60, Table: scene.Table}
	r := &recorder{
		scene: scene, field: acoustics.NewField(room, scene.Array.Microphones), rng: scene.random(forMicrophones),
		hiss: talkerLevel * math.Sqrt(room.Power(2)) * fromDecibels(-scene.SNR),
	}
	for range scene.Array.Microphones {
		r.sensitivity = append(r.sensitivity, float32(fromDecibels(scene.Gain+between(r.rng, -mismatch, mismatch))))
	}
	for i, n := range scene.Noises {
		r.noises = append(r.noises, newNoisemaker(n, r.field, scene.random(forNoise+i)))
	}
	if l := scene.Loudspeaker; l != nil {
		r.loudspeaker = newSpeaker(l.Voice, len(scene.People), l.Level, r.field, scene.random(forLoudspeaker))
		r.playing = make([]float32, int(l.Delay*Rate)+BlockSize)
	}
	return r
}

// record returns every channel's block that starts at t.
func (r *recorder) record(actors []*actor, t float64) [][]float32 {
	array, dry := r.scene.Array, r.dry[:]
	block, samples := make([][]float32, array.Channels()), make([]float32, array.Channels()*BlockSize)
	for c := range block {
		block[c] = samples[c*BlockSize:][:BlockSize:BlockSize]
	}

	for _, a := range actors {
		a.speak(dry, r.scene, a.Talks)
		a.source.Emit(dry, a.pose(t), a.pose(t+Period))
	}
	clear(r.wires[:])
	for _, n := range r.noises {
		n.sound(dry, r.scene, t)
		if pose := (acoustics.Pose{Position: n.Position}); n.source != nil {
			n.source.Emit(dry, pose, pose)
		} else {
			vec.Add(r.wires[:], r.wires[:], dry)
		}
	}
	if r.loudspeaker != nil {
		r.playLoudspeaker(block)
	}

	microphones := block[array.Channel(0)-1:][:len(array.Microphones)]
	r.field.Render(microphones)
	for m, signal := range microphones {
		r.capture(signal, m, t)
		if array.Mix {
			vec.AddScaled(block[0], signal, 1/float32(len(microphones)))
		}
	}
	return block
}

// playLoudspeaker plays the next block into the room, and onto the reference channel of block.
func (r *recorder) playLoudspeaker(block [][]float32) {
	l := r.scene.Loudspeaker
	newest := r.playing[copy(r.playing, r.playing[BlockSize:]):]
	r.loudspeaker.speak(newest, r.scene, l.Talks)
	if channel := r.scene.Array.ReferenceChannel(); channel > 0 {
		vec.Scale(block[channel-1], newest, float32(fromDecibels(r.scene.Gain)))
	}
	pose := acoustics.Pose{Position: l.Position, Facing: l.Facing, Directional: true}
	r.loudspeaker.source.Emit(r.playing[:BlockSize], pose, pose)
}

// capture turns the pressure at microphone m into what its channel carries.
func (r *recorder) capture(signal []float32, m int, t float64) {
	for i, pressure := range signal {
		signal[i] = r.sensitivity[m] * (pressure + r.wires[i] + float32(r.hiss*r.rng.NormFloat64()))
	}
	for _, fault := range r.scene.Array.Faults {
		if fault.Microphone != m {
			continue
		}
		broken := signal[int(min(max(fault.From-t, 0), Period)*Rate+0.5):]
		switch fault.Kind {
		case Dead:
			clear(broken)
		case Clipping:
			vec.Scale(broken, broken, clippingGain)
		case Reversed:
			vec.Scale(broken, broken, -1)
		case Noisy:
			for i := range broken {
				broken[i] = r.sensitivity[m] * float32(2*talkerLevel*r.rng.NormFloat64())
			}
		}
	}
	vec.Clamp(signal, signal, -1, 1)
}
