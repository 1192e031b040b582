package ekf

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/tdoa"
)

// boardroom is the area of a room of 6 by 5 m.
var boardroom = floor.Polygon{{X: 0.3, Y: 0.3}, {X: 5.7, Y: 0.3}, {X: 5.7, Y: 4.7}, {X: 0.3, Y: 4.7}}

// wallPairs returns a pair of microphones on each of its walls.
func wallPairs() []r3.Vec {
	return []r3.Vec{
		{X: 2.6, Y: 0.1, Z: 1.8}, {X: 2.9, Y: 0.1, Z: 1.8}, {X: 5.9, Y: 2.1, Z: 2}, {X: 5.9, Y: 2.4, Z: 2},
		{X: 3.2, Y: 4.9, Z: 1.5}, {X: 3.5, Y: 4.9, Z: 1.5}, {X: 0.1, Y: 2.6, Z: 2.2}, {X: 0.1, Y: 2.9, Z: 2.2},
	}
}

func ring(centre r3.Vec, radius float64, count int) (positions []r3.Vec) {
	for i := range count {
		way := floor.Heading(360 * float64(i) / float64(count))
		positions = append(positions, r3.Add(centre, r3.Vec{X: radius * way.X, Y: radius * way.Y}))
	}
	return positions
}

func geometry(tb testing.TB, positions []r3.Vec) *array.Geometry {
	tb.Helper()
	var microphones []array.Microphone
	for i, position := range positions {
		microphones = append(microphones, array.Microphone{Channel: i + 1, Position: position})
	}
	g, err := array.New(microphones, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

const (
	pitch       = 190
	framePeriod = 0.1
)

// A voice is noise, strongest at the harmonics of pitch, from a mouth and from any mirror images of it, each with its own gain.
type voice map[r3.Vec]float64

// freeField makes the correlations of voices by delaying their spectra exactly, with no room and no simulator.
type freeField struct {
	microphones []r3.Vec
	correlator  *tdoa.Correlator
	hop         tdoa.Hop
	rng         *rand.Rand
}

// newFreeField has the microphones at their true positions, while g is what was stated.
func newFreeField(g *array.Geometry, positions []r3.Vec) *freeField {
	f := &freeField{microphones: positions, correlator: tdoa.NewCorrelator(g), rng: rand.New(rand.NewPCG(1, 2))}
	f.hop.Floor, f.hop.Pitch = make([]float32, spectrum.Bins), pitch
	f.hop.Pooled = make([]float32, spectrum.Bins)
	for range positions {
		f.hop.Bins = append(f.hop.Bins, make([]complex64, spectrum.Bins))
		f.hop.Power = append(f.hop.Power, make([]float32, spectrum.Bins))
		f.hop.Polarity = append(f.hop.Polarity, 1)
	}
	return f
}

func (f *freeField) noise() complex128 { return complex(f.rng.NormFloat64(), f.rng.NormFloat64()) }

// frame returns a frame of the voices, in noise as loud as a gain of 1.
func (f *freeField) frame(voices ...voice) *tdoa.Frame {
	for range spectrum.HopsPerBlock {
		for k := range spectrum.Bins {
			for m := range f.microphones {
				f.hop.Bins[m][k] = complex64(f.noise())
			}
			for _, v := range voices {
				sound := f.noise() * complex(math.Sqrt(1+math.Cos(2*math.Pi*float64(k)*spectrum.Rate/spectrum.Window/pitch)), 0)
				for place, gain := range v {
					for m, microphone := range f.microphones {
						sin, cos := math.Sincos(-2 * math.Pi * float64(k) / spectrum.Window * r3.Norm(r3.Sub(place, microphone)) / tdoa.MetresPerSample)
						f.hop.Bins[m][k] += complex64(sound * complex(gain*cos, gain*sin))
					}
				}
			}
		}
		clear(f.hop.Pooled)
		for m, bins := range f.hop.Bins {
			vec.Power(f.hop.Power[m], bins)
			vec.AddScaled(f.hop.Pooled, f.hop.Power[m], 1/float32(len(f.microphones)))
		}
		f.correlator.Add(f.hop)
	}
	return f.correlator.Correlate()
}

// stage plays frames to a tracker.
type stage struct {
	*Tracker
	field  *freeField
	frames int
}

func newStage(tb testing.TB, positions []r3.Vec, area floor.Polygon) *stage {
	g := geometry(tb, positions)
	return &stage{Tracker: New(g, area), field: newFreeField(g, positions)}
}

// play returns the tracks after so many frames of the voices, or of a pause if there are none.
func (s *stage) play(frames int, voices ...voice) (tracks []Track) {
	for range frames {
		s.frames++
		in := Input{T: float64(s.frames) * framePeriod, Speech: len(voices) > 0}
		if in.Speech {
			in.Frame = s.field.frame(voices...)
		}
		tracks = s.Update(in)
	}
	return tracks
}

// miss returns how far the first track is from a mouth on the floor, in metres.
func miss(tracks []Track, mouth r3.Vec) float64 {
	if len(tracks) == 0 {
		return math.Inf(1)
	}
	return math.Hypot(tracks[0].Position.X-mouth.X, tracks[0].Position.Y-mouth.Y)
}
