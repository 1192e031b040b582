package simulator

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

// Array is the microphones, and the device that carries them.
type Array struct {
	// Microphones holds the true positions, in channel order.
	Microphones []r3.Vec
	// Pairs lists, by index into Microphones, those whose spacing is known exactly.
	Pairs [][2]int
	// SurveyError is the standard deviation, on each axis, with which each pair's place was measured.
	SurveyError float64
	// Mix puts a mix of the microphones on channel 1, ahead of them.
	Mix bool
	// Reference puts what the loudspeaker plays on a channel after them.
	Reference bool
	Faults    []Fault
}

// Fault is something wrong with one microphone from a time on.
type Fault struct {
	// Microphone is an index into Microphones.
	Microphone int
	Kind       FaultKind
	From       float64
}

// FaultKind is a way in which a microphone fails.
type FaultKind int

// The ways in which a microphone fails.
const (
	Dead     FaultKind = iota // exactly zero
	Clipping                  // 50 dB too much gain
	Noisy                     // nothing but white noise, louder than speech
	Reversed                  // wired the wrong way round
)

// WallPairs returns n pairs, 34 cm wide and 1.7 m high, dealt round the walls
// from the one at y = 0, then the opposite one.
func WallPairs(size r3.Vec, n int) Array {
	const spacing, standOff, height = 0.34, 0.12, 1.7
	var a Array
	for i := range n {
		// Off-centre places keep the room's symmetry from lining up echoes.
		share := []float64{0.53, 0.22, 0.8, 0.37}[i/4%4] - 0.02*float64(i%4)
		centre := []r3.Vec{
			{X: share * size.X, Y: standOff}, {X: share * size.X, Y: size.Y - standOff},
			{X: size.X - standOff, Y: share * size.Y}, {X: standOff, Y: share * size.Y},
		}[i%4]
		centre.Z = height
		a.Microphones = append(a.Microphones, Line(centre, 90*float64(i/2%2), spacing, 2).Microphones...)
		a.Pairs = append(a.Pairs, [2]int{2 * i, 2*i + 1})
	}
	return a
}

// Ring returns n microphones on a level circle, as on a table or under a ceiling.
func Ring(centre r3.Vec, radius float64, n int) Array {
	var a Array
	for i := range n {
		a.Microphones = append(a.Microphones, along(centre, 360*float64(i)/float64(n), radius))
	}
	return a
}

// Line returns n evenly spaced microphones on a level line that runs along an azimuth.
func Line(centre r3.Vec, azimuth, spacing float64, n int) Array {
	var a Array
	for i := range n {
		a.Microphones = append(a.Microphones, along(centre, azimuth, spacing*(float64(i)-float64(n-1)/2)))
	}
	return a
}

// Single returns one microphone.
func Single(position r3.Vec) Array { return Array{Microphones: []r3.Vec{position}} }

func along(from r3.Vec, azimuth, distance float64) r3.Vec {
	heading := floor.Heading(azimuth)
	return r3.Add(from, r3.Vec{X: distance * heading.X, Y: distance * heading.Y})
}

// Channel returns the channel, counted from 1, of the microphone with an index.
func (a Array) Channel(microphone int) int {
	if a.Mix {
		return microphone + 2
	}
	return microphone + 1
}

// ReferenceChannel returns the channel that carries the loudspeaker's signal, or 0.
func (a Array) ReferenceChannel() int {
	if a.Reference {
		return a.Channel(len(a.Microphones))
	}
	return 0
}

// Channels returns how many channels the device has.
func (a Array) Channels() int { return max(a.Channel(len(a.Microphones)-1), a.ReferenceChannel()) }

// Centre returns the microphones' centroid.
func (a Array) Centre() r3.Vec {
	var sum r3.Vec
	for _, m := range a.Microphones {
		sum = r3.Add(sum, m)
	}
	return r3.Scale(1/float64(len(a.Microphones)), sum)
}

// Surveyed returns the microphones' positions as the installer measured them.
// Each pair is off as a whole, and each of its microphones by a twentieth as much again.
func (s Scene) Surveyed() []r3.Vec {
	rng, positions := s.random(forSurvey), slices.Clone(s.Array.Microphones)
	for _, pair := range s.Array.Pairs {
		offset := scatter(rng, s.Array.SurveyError)
		for _, m := range pair {
			positions[m] = r3.Add(positions[m], r3.Add(offset, scatter(rng, s.Array.SurveyError/20)))
		}
	}
	return positions
}

func scatter(rng *rand.Rand, sigma float64) r3.Vec {
	return r3.Scale(sigma, r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()})
}
