package simulator

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/rig/simulator/acoustics"
)

// Noise is a sound that is not speech.
type Noise struct {
	Kind NoiseKind
	// Position is where it comes from. Hum and Offset have none.
	Position r3.Vec
	// Level is relative to a talker's: for Typing, Knocks and Door, that of each stroke as it starts.
	Level float64
	// During is when it sounds. Empty is always.
	During []Span
}

// NoiseKind is a kind of noise.
type NoiseKind int

// The kinds of noise.
const (
	Fan     NoiseKind = iota // rushing air, and the tones of its blades
	Typing                   // bursts of clicks
	Knocks                   // a few raps on wood, every few seconds
	Door                     // a latch and a slam, now and then
	Hum                      // 50 Hz and its harmonics, the same on every microphone
	Offset                   // a constant, the same on every microphone
	Whine                    // a motor's tone, rich in harmonics, which wavers a little
	Beeps                    // runs of electronic notes, pitched like a voice or higher
	Squeaks                  // a chair or a hinge: a rough tone that slides
	Rustle                   // clothes, breath or a dragged chair: rushing noise that swells and fades
)

// A rhythm describes a noise made of strokes: runs of them, with rests between.
type rhythm struct {
	most      int        // strokes in a run
	gap, rest [2]float64 // least and most seconds between strokes, and between runs
	ring      float64    // seconds in which a stroke falls by 8.7 dB, or for which a note lasts
	pitch     [2]float64 // range of its lowest mode, in hertz
	rattle    float64    // share of its amplitude that is broadband
}

var rhythms = map[NoiseKind]rhythm{
	Typing:  {most: 25, gap: [2]float64{0.07, 0.25}, rest: [2]float64{0.5, 2.5}, ring: 0.005, pitch: [2]float64{900, 2400}, rattle: 0.7},
	Knocks:  {most: 4, gap: [2]float64{0.16, 0.3}, rest: [2]float64{2, 7}, ring: 0.016, pitch: [2]float64{170, 420}, rattle: 0.25},
	Door:    {most: 2, gap: [2]float64{0.08, 0.5}, rest: [2]float64{6, 14}, ring: 0.06, pitch: [2]float64{60, 130}, rattle: 0.4},
	Beeps:   {most: 4, gap: [2]float64{0.3, 0.6}, rest: [2]float64{1.5, 5}, ring: 0.22, pitch: [2]float64{250, 1500}},
	Rustle:  {most: 2, gap: [2]float64{0.8, 1.2}, rest: [2]float64{1, 3}, ring: 0.6},
	Squeaks: {most: 2, gap: [2]float64{0.4, 0.9}, rest: [2]float64{2, 6}, ring: 0.3, pitch: [2]float64{600, 1800}, rattle: 0.3},
}

// A noisemaker plays a Noise.
type noisemaker struct {
	Noise
	source *acoustics.Source // nil for what is picked up by the wires
	rng    *rand.Rand
	rhythm rhythm

	drift, rumble, rush float64 // the low-pass filters of rushing air
	pitch               float64 // of the fan's blades, or of the latest stroke
	struck, due         float64 // the times of the latest stroke and the next
	force               float64 // of the latest stroke
	left                int     // strokes in this run
}

func newNoisemaker(n Noise, field *acoustics.Field, rng *rand.Rand) *noisemaker {
	m := &noisemaker{Noise: n, rng: rng, rhythm: rhythms[n.Kind], pitch: between(rng, 85, 160), due: between(rng, 0.1, 0.5)}
	if n.Kind != Hum && n.Kind != Offset {
		m.source = field.NewSource(rng)
	}
	return m
}

// sound fills dry with the block that starts at t.
func (m *noisemaker) sound(dry []float32, scene *Scene, t float64) {
	if _, on := spanAt(m.During, scene.looped(t+Period/2)); !on && len(m.During) > 0 {
		clear(dry)
		return
	}
	gain := talkerLevel * fromDecibels(m.Level)
	for i := range dry {
		dry[i] = float32(gain * m.sample(t+float64(i)/Rate))
	}
}

// sample returns the noise at t, with a power of about one.
func (m *noisemaker) sample(t float64) float64 {
	switch m.Kind {
	case Offset:
		return 1
	case Hum:
		return harmonics(50*t, 1, 0.4, 0.7, 0.2, 0.45, 0.1, 0.25)
	case Fan:
		return m.air() + harmonics(m.pitch*t, 0.3, 0.15, 0.1)
	case Rustle:
		swell := m.age(t) / (m.force*m.rhythm.ring + 0.01)
		return m.force * m.air() * math.Sin(math.Pi*min(swell, 1))
	case Whine:
		return harmonics(2*m.pitch*(t+0.001*math.Sin(3*t)), 0.8, 0.7, 0.5, 0.5, 0.4, 0.3, 0.3, 0.2)
	case Beeps, Squeaks:
		return m.note(m.age(t))
	default:
		return m.stroke(m.age(t))
	}
}

// air returns the next sample of a low, rushing noise.
func (m *noisemaker) air() float64 {
	white := m.rng.NormFloat64()
	m.drift += 0.04 * (white - m.drift)
	m.rumble += 0.1 * (white - m.drift - m.rumble)
	m.rush += 0.4 * (white - m.drift - m.rush)
	return 2.8*m.rumble + 1.1*m.rush
}

// harmonics returns a tone with the given amplitudes, after a number of cycles.
func harmonics(cycles float64, amplitudes ...float64) float64 {
	sin, cos := math.Sincos(2 * math.Pi * (cycles - math.Floor(cycles)))
	var sum, below float64
	for _, amplitude := range amplitudes {
		sum += amplitude * sin
		below, sin = sin, 2*cos*sin-below
	}
	return sum
}

// age keeps the rhythm, and returns the time since its latest stroke.
func (m *noisemaker) age(t float64) float64 {
	r := &m.rhythm
	if t >= m.due {
		if m.left == 0 {
			m.left, m.pitch = 1+r.most/2+m.rng.IntN(r.most/2), between(m.rng, r.pitch[0], r.pitch[1])
		}
		wait := r.gap
		if m.left--; m.left == 0 {
			wait = r.rest
		}
		m.struck, m.due, m.force = t, t+between(m.rng, wait[0], wait[1]), between(m.rng, 0.6, 1.3)
	}
	return t - m.struck
}

// note returns a tone of three harmonics. A squeak's slides up or down by as much as a third.
func (m *noisemaker) note(age float64) float64 {
	r := &m.rhythm
	if m.force == 0 || age > r.ring {
		return 0
	}
	cycles := m.pitch * age
	if m.Kind == Squeaks {
		cycles *= 1 + (m.force-1)*age/(2*r.ring)
	}
	return m.force * (harmonics(cycles, 1.1, 0.5, 0.6) + r.rattle*m.rng.NormFloat64())
}

// stroke returns three inharmonic modes and a rattle, which die away with age.
func (m *noisemaker) stroke(age float64) float64 {
	r := &m.rhythm
	if m.force == 0 || age > 8*r.ring {
		return 0
	}
	phase := 2 * math.Pi * m.pitch * age
	modes := math.Sin(phase) + 0.8*math.Sin(1.59*phase) + 0.6*math.Sin(2.71*phase)
	return m.force * math.Exp(-age/r.ring) * (math.Sqrt(1-r.rattle*r.rattle)*modes + r.rattle*m.rng.NormFloat64())
}
