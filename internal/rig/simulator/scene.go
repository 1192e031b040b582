// Package simulator plays a room whose truth is known. A Scene goes in, and
// out come, ten times a second, a block of each channel's sound, a picture,
// and who holds the floor where. The same scene always gives the same bytes,
// and memory does not grow with its length.
//
// Points are in metres in the room's frame, with one corner at the origin.
// Times are in seconds, azimuths in degrees and levels in decibels. A scene is
// written by a programmer, so one that makes no sense may panic.
package simulator

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator/render"
	"talkerd/internal/rig/simulator/voice"
)

// Scene is a room, its sensors, and all that happens in it.
type Scene struct {
	Seed uint64
	// Duration is the scene's length. Zero is endless.
	Duration float64
	// Loop, unless zero, is the period with which every path and span repeats. The words do not.
	Loop float64

	Size r3.Vec
	// T60 is the reverberation time. Zero is a free field.
	T60 float64
	// Table is the outline of the table, or empty.
	Table r2.Box
	// Area and Zones are what the installer writes into the room file.
	Area  floor.Polygon
	Zones []Zone

	Array Array
	// SNR is how far the microphones' own white noise lies below a talker 2 m away, echoes included.
	SNR float64
	// Gain amplifies every channel. At zero, a talker 1 m away is 32 dB under full scale.
	Gain   float64
	Camera *Camera

	People      []Person
	Noises      []Noise
	Loudspeaker *Loudspeaker
}

// NewScene returns an empty, quiet room of 6 by 5 by 2.8 m with a T60 of
// 0.4 s, a pair of microphones on each wall, and no camera.
func NewScene(seed uint64, duration float64) Scene {
	size := r3.Vec{X: 6, Y: 5, Z: 2.8}
	return Scene{Seed: seed, Duration: duration, Size: size, T60: 0.4, SNR: 30, Area: Inset(size, 0.4), Array: WallPairs(size, 4)}
}

// Zone is a named part of the floor.
type Zone struct {
	Name   string
	Area   floor.Polygon
	Ignore bool
}

// Rectangle returns the part of the floor between two corners.
func Rectangle(x0, y0, x1, y1 float64) floor.Polygon { return r2.NewBox(x0, y0, x1, y1).Vertices() }

// Inset returns a room's floor less a margin along the walls.
func Inset(size r3.Vec, margin float64) floor.Polygon {
	return Rectangle(margin, margin, size.X-margin, size.Y-margin)
}

// Span is the time from Start up to End.
type Span struct{ Start, End float64 }

// spanAt returns the first of spans that holds t.
func spanAt(spans []Span, t float64) (Span, bool) {
	for _, s := range spans {
		if s.Start <= t && t < s.End {
			return s, true
		}
	}
	return Span{}, false
}

// Loudspeaker plays speech that is no local talker's: a television, or the far end of a call.
type Loudspeaker struct {
	Position r3.Vec
	Facing   float64
	// Voice, if left empty, is a synthetic one that nobody in the room has.
	Voice voice.Voice
	// Level is relative to a talker's.
	Level float64
	Talks []Span
	// Delay is how long the sound takes from the reference channel to the loudspeaker.
	Delay float64
	// Screen hangs a moving picture on the wall behind it.
	Screen bool
}

// Camera is a fixed camera.
type Camera struct {
	Position, LookAt r3.Vec
	// FOV is the horizontal field of view, in degrees.
	FOV float64
	// Calibration is what the room file says about it.
	Calibration Calibration
	// Noise is the sensor's standard deviation, in grey levels.
	Noise float64
	// Lag is how late the pictures are, up to 2 s.
	Lag float64
	// Dark is when the lights are off, and Shaken when the whole picture moves.
	Dark, Shaken []Span
}

// Calibration is a way to describe a camera.
type Calibration int

// The ways to describe a camera.
const (
	ByPose Calibration = iota
	ByLandmarks
	Uncalibrated
)

// WallCamera returns a camera high on the wall at y = 0 that looks at the middle of a room.
func WallCamera(size r3.Vec) *Camera {
	return &Camera{
		Position: r3.Vec{X: 0.47 * size.X, Y: 0.1, Z: size.Z - 0.5},
		LookAt:   r3.Vec{X: size.X / 2, Y: 0.55 * size.Y, Z: 0.9},
		FOV:      90,
		Noise:    1.5,
	}
}

// Lens returns the camera's true projection.
func (c *Camera) Lens() render.Lens { return render.NewLens(c.Position, c.LookAt, c.FOV) }

// Landmark is a point of the room, and where it appears in fractions of the picture.
type Landmark struct {
	Position r3.Vec
	Image    r2.Vec
}

// Landmarks returns marks on the floor as an installer would click them: about half a pixel off.
func (s Scene) Landmarks() []Landmark {
	const slip = 0.0015 // of the picture
	var marks []Landmark
	rng, lens := s.random(forLandmarks), s.Camera.Lens()
	for _, x := range []float64{0.15, 0.35, 0.65, 0.85} {
		for _, y := range []float64{0.45, 0.65, 0.88} {
			position := r3.Vec{X: math.Round(10*x*s.Size.X) / 10, Y: math.Round(10*y*s.Size.Y) / 10}
			if at, visible := lens.Project(position); visible {
				marks = append(marks, Landmark{position, r2.Add(at, r2.Vec{X: slip * rng.NormFloat64(), Y: slip * rng.NormFloat64()})})
			}
		}
	}
	return marks
}

// Turn is one stretch of one person's speech.
type Turn struct {
	Speaker string
	Span
}

// Turns returns all speech of the room's talkers in order of its start, for one loop at most.
func (s Scene) Turns() []Turn {
	var turns []Turn
	for i, p := range s.People {
		for _, talk := range p.Talks {
			if s.Duration > 0 {
				talk.End = min(talk.End, s.Duration)
			}
			if !p.Outsider && talk.Start < talk.End {
				turns = append(turns, Turn{Name(i), talk})
			}
		}
	}
	slices.SortStableFunc(turns, func(a, b Turn) int { return cmp.Compare(a.Start, b.Start) })
	return turns
}

// Each use of chance has a stream of its own, so adding to a scene changes nothing else in it.
const (
	forMicrophones = iota << 16
	forSurvey
	forLandmarks
	forLoudspeaker
	forScript
	forPerson // plus the index
	forNoise  // plus the index
)

func (s Scene) random(purpose int) *rand.Rand { return rand.New(rand.NewPCG(s.Seed, uint64(purpose))) }

// looped returns the time in the script at which the scene is at t.
func (s *Scene) looped(t float64) float64 {
	if s.Loop > 0 {
		return math.Mod(t, s.Loop)
	}
	return t
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func fromDecibels(level float64) float64 { return math.Pow(10, level/20) }
