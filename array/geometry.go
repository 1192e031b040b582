// Package array describes a microphone array: where its microphones are, how
// well that is known, what they can observe together, and which of them work.
package array

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// SpeedOfSound is that of air at 20 °C, in metres a second.
	SpeedOfSound = 343.0
	// MaxMicrophones is the most microphones that an array may have.
	MaxMicrophones = 32
	// MaxChannel is the highest channel number.
	MaxChannel = 64
	// MaxSpan is the largest distance between two microphones, in metres.
	MaxSpan = 20.0
	// minSpacing is less than any capsule is wide, in metres.
	minSpacing = 0.005
	// boardSpacing is the distance, in metres, within which microphones share a board.
	boardSpacing = 0.15
	// barSpacing is the distance, in metres, within which microphones are taken
	// to share a mount when the installer names no pairs.
	barSpacing = 0.6
)

// Microphone is one capsule: its input channel, counted from 1, and its place in the room, in metres.
type Microphone struct {
	Channel  int
	Position r3.Vec
}

// Geometry is a valid array. Its methods index microphones from 0, in the order given to New.
type Geometry struct {
	Microphones []Microphone
	// Centroid is the mean of the microphones' positions. Azimuths are taken from it.
	Centroid r3.Vec

	mounts []int
}

// Error is a fault in the description of an array.
type Error struct {
	// Microphone and Pair are the index of the entry at fault, or -1.
	Microphone, Pair int
	// Cause says what is wrong, and Remedy what to do.
	Cause, Remedy string
}

func (e *Error) Error() string { return e.Cause + "; " + e.Remedy }

// New checks an array's description. Each pair holds the channels of two
// microphones whose spacing is known exactly. Its errors are of type *Error.
func New(microphones []Microphone, pairs [][2]int) (*Geometry, error) {
	if n := len(microphones); n == 0 || n > MaxMicrophones {
		return nil, &Error{-1, -1, fmt.Sprintf("the array has %d microphones", n), fmt.Sprintf("list 1 to %d", MaxMicrophones)}
	}
	g := &Geometry{Microphones: slices.Clone(microphones), mounts: make([]int, len(microphones))}
	for i, microphone := range microphones {
		if cause, remedy := conflict(microphone, microphones[:i]); cause != "" {
			return nil, &Error{i, -1, cause, remedy}
		}
		g.Centroid = r3.Add(g.Centroid, r3.Scale(1/float64(len(microphones)), microphone.Position))
		g.mounts[i] = i
	}
	for p, pair := range pairs {
		a, b := g.index(pair[0]), g.index(pair[1])
		if a < 0 || b < 0 || a == b {
			return nil, &Error{-1, p, fmt.Sprintf("channels %d and %d are not two of the microphones", pair[0], pair[1]), "name the channels of two listed microphones"}
		}
		g.join(a, b)
	}
	shared := barSpacing
	if len(pairs) > 0 {
		shared = boardSpacing
	}
	for a := range microphones {
		for b := range a {
			if g.Spacing(a, b) <= shared {
				g.join(a, b)
			}
		}
	}
	return g, nil
}

// conflict says why a microphone cannot join those listed before it, if it cannot.
func conflict(m Microphone, earlier []Microphone) (cause, remedy string) {
	if m.Channel < 1 || m.Channel > MaxChannel {
		return fmt.Sprintf("there is no channel %d", m.Channel), fmt.Sprintf("count channels from 1 to %d", MaxChannel)
	}
	for _, other := range earlier {
		switch distance := r3.Norm(r3.Sub(m.Position, other.Position)); {
		case other.Channel == m.Channel:
			return fmt.Sprintf("channel %d is used twice", m.Channel), "give each microphone a channel of its own"
		case distance < minSpacing:
			return fmt.Sprintf("channels %d and %d are in one place", other.Channel, m.Channel), "give each microphone its own position, in metres"
		case !(distance <= MaxSpan):
			return fmt.Sprintf("channels %d and %d are %.0f m apart, and the limit is %.0f m", other.Channel, m.Channel, distance, MaxSpan), "give positions in metres, not millimetres or centimetres"
		}
	}
	return "", ""
}

func (g *Geometry) index(channel int) int {
	return slices.IndexFunc(g.Microphones, func(m Microphone) bool { return m.Channel == channel })
}

func (g *Geometry) join(a, b int) {
	from, to := g.mounts[a], g.mounts[b]
	for i, mount := range g.mounts {
		if mount == from {
			g.mounts[i] = to
		}
	}
}

// Spacing returns the distance between two microphones, in metres.
func (g *Geometry) Spacing(a, b int) float64 {
	return r3.Norm(r3.Sub(g.Microphones[a].Position, g.Microphones[b].Position))
}

// Rigid reports whether two microphones share a mount, so that their spacing
// is good to millimetres. Between mounts it is only as good as the tape measure.
func (g *Geometry) Rigid(a, b int) bool { return g.mounts[a] == g.mounts[b] }

// Span returns the largest distance between two microphones, in metres.
func (g *Geometry) Span() float64 {
	span := 0.0
	for a := range g.Microphones {
		for b := range a {
			span = max(span, g.Spacing(a, b))
		}
	}
	return span
}
