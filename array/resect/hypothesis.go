package resect

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
)

// How unlikely each slip is before anything is heard, in nats. A swap also pays for naming its two channels.
const (
	swapCost, mirrorCost, looseCost, strayCost = 2, 2, 3, 4
	turnCost, moveCost                         = 1, 3
	// mountCost is added for a slip that befell one mount and not the whole array.
	mountCost = 1
	// boardCost is added for moving a compact array: echoes bend all its bearings alike, as a move would.
	boardCost = 5
)

// set is a set of small numbers.
type set uint64

func (s set) has(i int) bool    { return s>>i&1 == 1 }
func (s set) toggled(i int) set { return s ^ 1<<i }
func (s set) size() float64     { return float64(bits.OnesCount64(uint64(s))) }

// whole is the part that is the entire array. If it has several mounts, each is a part too.
const whole = 0

// layout is the array as the room file states it.
type layout struct {
	places []r3.Vec
	// parts lists the places in each part, and mount gives the smallest part that holds a place.
	parts   [][]int
	mount   []int
	centres []r3.Vec
	span    float64
	// A line is its own mirror image.
	ranging, line bool
}

// mounted reports whether two microphones are on one mount. A swap
// of channels can make a stated pair reach across the room, and is no mount.
func mounted(g *array.Geometry, a, b int) bool {
	const surely, atMost = 0.6, 1.5 // metres
	return g.Spacing(a, b) <= surely || g.Rigid(a, b) && g.Spacing(a, b) <= atMost
}

func newLayout(g *array.Geometry) *layout {
	l := &layout{parts: [][]int{nil}, span: g.Span(), ranging: g.Ranging()}
	_, l.line, _ = g.Front(nil)
	for m, microphone := range g.Microphones {
		part := 1 + slices.IndexFunc(l.parts[1:], func(places []int) bool {
			return slices.ContainsFunc(places, func(other int) bool { return mounted(g, other, m) })
		})
		if part == whole {
			part, l.parts = len(l.parts), append(l.parts, nil)
		}
		l.parts[whole], l.parts[part] = append(l.parts[whole], m), append(l.parts[part], m)
		l.places, l.mount = append(l.places, microphone.Position), append(l.mount, part)
	}
	if len(l.parts) == 2 {
		l.parts = l.parts[:1]
		clear(l.mount)
	}
	for _, places := range l.parts {
		var sum r3.Vec
		for _, p := range places {
			sum = r3.Add(sum, l.places[p])
		}
		l.centres = append(l.centres, r3.Scale(1/float64(len(places)), sum))
	}
	return l
}

// hypothesis is one account of what went wrong with an installation. It says which
// kinds of slip were made; a fit finds how large they were.
type hypothesis struct {
	// place is the stated place that each channel's microphone really is at.
	place [array.MaxMicrophones]uint8
	// These are sets of parts. One that is mirrored is also turned.
	mirrored, turned, moved set
	// loose says that the mounts were measured only to some centimetres.
	loose bool
	// strays are the spots at which the talker did not stand.
	strays set
}

// faultless is the hypothesis in which the room file is right.
func faultless() (s hypothesis) {
	for m := range s.place {
		s.place[m] = uint8(m)
	}
	return s
}

func (s hypothesis) swapped(a, b int) hypothesis {
	s.place[a], s.place[b] = s.place[b], s.place[a]
	return s
}

// extends reports whether s has all the slips of other, and at most some further turns and moves.
func (s hypothesis) extends(other hypothesis) bool {
	return s.place == other.place && s.mirrored == other.mirrored && other.turned&^s.turned == 0 && other.moved&^s.moved == 0
}

// cost is the negative logarithm of the hypothesis's prior probability, for so many microphones.
func (s hypothesis) cost(microphones int) float64 {
	cost := mirrorCost*s.mirrored.size() + turnCost*s.turned.size() + moveCost*s.moved.size() + strayCost*s.strays.size()
	cost += mountCost * ((s.turned >> 1).size() + (s.moved >> 1).size())
	if s.loose {
		cost += looseCost
	}
	for m := range microphones {
		for int(s.place[m]) != m {
			s = s.swapped(m, int(s.place[m]))
			cost += swapCost + math.Log(float64(microphones*(microphones-1)/2))
		}
	}
	return cost
}
