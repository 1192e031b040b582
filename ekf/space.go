package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
)

// Heights and distances of mouths, in metres.
const (
	// mouthHeight and mouthSpread are the mean and standard deviation of the
	// height of a mouth, seated or standing: from 1.0 to 1.9 m.
	mouthHeight, mouthSpread = 1.4, 0.27
	// lowestMouth and highestMouth bound it.
	lowestMouth, highestMouth = 0.85, 2.05
	// outskirts is how far the search reaches past the array and the area, so that
	// speech from outside is found where it is, and not at a likeness inside.
	outskirts = 3.0
	// usualRange is the distance at which a small array, which cannot measure one, keeps its tracks.
	usualRange = 1.5
	// A wall may seem wallError inside the microphones and the area, or lie wallGap outside them.
	wallError, wallGap = 0.3, 0.8
	// wallReach is half as far from a wall as a talker can be for its echo to outshine them.
	wallReach = 1.0
	// sharpSpan is the width from which an array is sharp.
	sharpSpan = 0.15
	// elbowRoom is how far from the array talkers are expected in a room that states no area.
	elbowRoom = 2.0
)

// compactChance is the score that chance reaches with an array that cannot range, relative to one that can.
const compactChance = 0.6

// space is where an array looks for mouths, and what it assumes of the
// coordinates that it cannot measure.
type space struct {
	geometry *array.Geometry
	// room is the part of the floor in which talkers are expected.
	room     r2.Box
	observes array.Observability
	// ranging arrays measure all three coordinates. Of the others, those overhead
	// assume a height, and the rest, which are level, assume reach as the range.
	ranging, level bool
	reach          float64
	// chance multiplies every threshold on a score.
	chance float64
	// A sharp array hears two neighbours at a table as separate peaks.
	sharp bool
	// A line keeps its tracks to the side that front points to.
	line  bool
	front r2.Vec
	// walls bounds the microphones and the area, which no wall can cut.
	walls r2.Box
}

func newSpace(g *array.Geometry, area floor.Polygon) *space {
	s := &space{geometry: g, observes: g.Observes(area), ranging: g.Ranging(), sharp: g.Span() > sharpSpan, reach: max(usualRange, 1.5*g.Span())}
	if s.chance = compactChance; s.ranging {
		s.chance = 1
	}
	s.front, s.line, _ = g.Front(area)
	s.level = !s.ranging && (!g.Overhead() || s.line)

	inside := slices.Clone(area)
	for _, microphone := range g.Microphones {
		inside = append(inside, floor.Below(microphone.Position))
	}
	s.walls, s.room = inside.Bounds(), inside.Bounds()
	if len(area) == 0 {
		margin := r2.Vec{X: elbowRoom, Y: elbowRoom}
		s.room = r2.Box{Min: r2.Sub(s.room.Min, margin), Max: r2.Add(s.room.Max, margin)}
	}
	return s
}

// admits reports whether a mouth may be at position.
func (s *space) admits(position r3.Vec) bool { return s.behind(position) <= 0 }

// behind returns how far a position lies behind a line array, in metres.
func (s *space) behind(position r3.Vec) float64 {
	return -r2.Dot(floor.Below(r3.Sub(position, s.geometry.Centroid)), s.front)
}

// start returns the belief in a talker somewhere in c.
func (s *space) start(c cell) filter {
	const least = 0.04 // metres: a search that is misled by noise is off by about this much
	if s.level {
		return newFilter(c.centre, r3.Vec{X: s.reach / 10, Y: s.reach / 10, Z: s.reach / 6})
	}
	return newFilter(c.centre, r3.Add(r3.Scale(0.5, c.size), r3.Vec{X: least, Y: least, Z: mouthSpread / 2}))
}

// anchor holds the coordinates that the array cannot measure near what it
// assumes. Left free, they would drift with every change of linearisation.
func (s *space) anchor(f *filter) {
	if s.level {
		offset := r3.Sub(f.position(), s.geometry.Centroid)
		f.observe(r3.Unit(offset), s.reach-r3.Norm(offset), s.reach*s.reach/25)
	}
	if s.line || !s.level {
		f.observe(r3.Vec{Z: 1}, mouthHeight-f.mean[stateZ], mouthSpread*mouthSpread)
	}
	if z, held := f.mean[stateZ], min(max(f.mean[stateZ], lowestMouth), highestMouth); z != held && !s.level {
		f.observe(r3.Vec{Z: 1}, held-z, headRadius*headRadius/9)
	}
	if behind := s.behind(f.position()); behind > 0 {
		f.mean[stateX] += 2 * behind * s.front.X
		f.mean[stateY] += 2 * behind * s.front.Y
	}
}

// ignorance returns the belief in a talker near position before anything is heard.
func (s *space) ignorance(position r3.Vec) filter {
	return newFilter(position, r3.Vec{X: outskirts, Y: outskirts, Z: mouthSpread})
}

// beyond returns how far a point lies outside the microphones and the area, in metres. It is negative within them.
func (s *space) beyond(point r2.Vec) float64 {
	return max(s.walls.Min.X-point.X, point.X-s.walls.Max.X, s.walls.Min.Y-point.Y, point.Y-s.walls.Max.Y)
}

// echoes reports whether a mouth in the room is straight in front of the wall at
// which image lies, and whether image is as far behind that wall as the mouth is
// before it. Walls are taken to run along the axes, just outside the microphones and the area.
func (s *space) echoes(image, mouth r2.Vec) (facing, mirrored bool) {
	way := r2.Sub(image, mouth)
	along, across := min(math.Abs(way.X), math.Abs(way.Y)), max(math.Abs(way.X), math.Abs(way.Y))
	midway := s.beyond(r2.Add(mouth, r2.Scale(0.5, way)))
	facing = along < 1.5*wallError && across > 2*samePlace && s.beyond(mouth) < -wallError && midway > -wallReach
	return facing, facing && along < wallError && midway > -wallError && midway < wallGap
}

// apart returns the distance between two mouths as far as the array can tell, in metres.
func (s *space) apart(a, b r3.Vec) float64 {
	if !s.level {
		return r2.Norm(r2.Sub(floor.Below(a), floor.Below(b)))
	}
	return usualRange * math.Abs(floor.Turn(s.azimuth(a), s.azimuth(b))) * math.Pi / 180
}

func (s *space) azimuth(position r3.Vec) float64 {
	return floor.Azimuth(floor.Below(s.geometry.Centroid), floor.Below(position))
}
