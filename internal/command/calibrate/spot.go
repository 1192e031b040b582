package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array/resect"
	"talkerd/floor"
	"talkerd/internal/human"
	"talkerd/internal/pipeline"
)

const (
	// leastBreadth is how far, in metres, some spot must lie from the line through two others.
	leastBreadth = 0.4
	// farthestSpot is the most metres from the microphones at which a voice is of use. More is surely centimetres.
	farthestSpot = 30
)

// Spot is a known place at which someone speaks.
type Spot struct {
	Mouth r3.Vec
	// From and To, unless both are zero, are when they do so in a recording, in seconds.
	From, To float64
}

// UnmarshalText reads X,Y or X,Y,Z, in metres, with an optional @FROM-TO.
func (s *Spot) UnmarshalText(text []byte) error {
	place, times, timed := strings.Cut(string(text), "@")
	xyz, span := numbers(place, ","), numbers(times, "-")
	if len(xyz) == 2 {
		xyz = append(xyz, human.StandingMouth)
	}
	if len(xyz) != 3 || timed && (len(span) != 2 || span[0] >= span[1]) {
		return fmt.Errorf("%q is not a spot: give X,Y or X,Y,Z in metres, like 1.5,2, and for a recording you may add the seconds, like 1.5,2@3-9", text)
	}
	*s = Spot{Mouth: r3.Vec{X: xyz[0], Y: xyz[1], Z: xyz[2]}}
	if timed {
		s.From, s.To = span[0], span[1]
	}
	return nil
}

// numbers returns nil unless every field is a finite number.
func numbers(text, separator string) (values []float64) {
	for field := range strings.SplitSeq(text, separator) {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func (s Spot) String() string { return fmt.Sprintf("(%.2f, %.2f)", s.Mouth.X, s.Mouth.Y) }

func (s Spot) timed() bool { return s.To > 0 }

// checkSpots says what is wrong with the spots, and the remedy, before anyone has to speak at them.
func checkSpots(spots []Spot, room pipeline.Room, live bool) (cause, remedy string) {
	timed := slices.ContainsFunc(spots, Spot.timed)
	switch {
	case len(spots) < resect.MinSpots || len(spots) > resect.MaxSpots:
		return fmt.Sprintf("%d spots are given", len(spots)),
			fmt.Sprintf("name %d to %d places to speak at, such as%s", resect.MinSpots, resect.MaxSpots, suggestSpots(room))
	case timed && live:
		return "has times, but the sound is live", "leave them out, or give --recording"
	case timed && slices.ContainsFunc(spots, func(s Spot) bool { return !s.timed() }):
		return "has times for some spots only", "give them for all or for none"
	case slices.ContainsFunc(spots, func(s Spot) bool { return r3.Norm(r3.Sub(s.Mouth, room.Array.Centroid)) > farthestSpot }):
		return fmt.Sprintf("is over %d m from the microphones", farthestSpot), "give it in metres, from the room file's origin"
	case breadth(spots) < leastBreadth:
		return "names places in a line, which cannot tell an array from its mirror image", "spread them over the room, such as" + suggestSpots(room)
	default:
		return "", ""
	}
}

// breadth returns the least height of the fattest triangle of spots, in metres.
func breadth(spots []Spot) (most float64) {
	for i, first := range spots {
		for j, second := range spots[:i] {
			for _, third := range spots[:j] {
				a, b, c := floor.Below(first.Mouth), floor.Below(second.Mouth), floor.Below(third.Mouth)
				ab, ac := r2.Sub(b, a), r2.Sub(c, a)
				most = max(most, math.Abs(r2.Cross(ab, ac))/max(r2.Norm(ab), r2.Norm(ac), r2.Norm(r2.Sub(c, b)), leastBreadth))
			}
		}
	}
	return most
}

// suggestSpots returns flags for five spots in the room's area, or else round its
// microphones. They are uneven, so that no other order of them looks like a turn.
func suggestSpots(room pipeline.Room) (flags string) {
	const reach = 2 // metres
	centre := floor.Below(room.Array.Centroid)
	box := r2.NewBox(centre.X-reach, centre.Y-reach, centre.X+reach, centre.Y+reach)
	if room.Area != nil {
		box = room.Area.Bounds()
	}
	for _, share := range []r2.Vec{{X: 0.15, Y: 0.2}, {X: 0.6, Y: 0.15}, {X: 0.85, Y: 0.4}, {X: 0.75, Y: 0.85}, {X: 0.15, Y: 0.7}} {
		flags += fmt.Sprintf(" --spot=%.1f,%.1f", box.Min.X+share.X*box.Size().X, box.Min.Y+share.Y*box.Size().Y)
	}
	return flags
}
