package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
	"talkerd/internal/human"
	"talkerd/tdoa"
)

const (
	// outskirts is how far the search reaches past the array and the area, in metres, so
	// that speech from outside is found where it is, and not at a likeness inside.
	outskirts = 3.0
	// usualRange is the distance, in metres, at which a small array, which cannot measure one, keeps its tracks.
	usualRange = 1.5
	// elbowRoom is how far from the array talkers are expected, in metres, in a room that states no area.
	elbowRoom = 2.0
	// The prior of a place falls by outsideCost over wallZone metres round the edge of the microphones and the area.
	outsideCost, wallZone = 0.3, 0.5
)

// sensitivity is how the scores of a kind of array are read.
type sensitivity struct {
	// chance multiplies every threshold on a score.
	chance float64
	// claimShare is the share of a map's highest response that a known source must reach to claim the frame.
	claimShare float64
	// matchWorth makes a signature's match comparable with a score: its peaks are far from independent.
	matchWorth float64
	// hypotheses is how many places a review tries.
	hypotheses int
}

// space is where an array looks for mouths, and what it assumes of the
// coordinates that it cannot measure.
type space struct {
	sensitivity
	geometry *array.Geometry
	// room bounds the microphones and the places where talkers are expected.
	room     r2.Box
	observes array.Observability
	// ranging arrays measure all three coordinates. Of the compact ones, those overhead
	// assume a height, and the rest, which are level, assume reach as the range.
	ranging, level bool
	reach          float64
	// A line keeps its tracks to the side that front points to.
	line  bool
	front r2.Vec
}

func newSpace(g *array.Geometry, area floor.Polygon) *space {
	s := &space{geometry: g, observes: g.Observes(area), ranging: g.Ranging(), reach: max(usualRange, 1.5*g.Span())}
	// A compact array has few, broad peaks: chance gives it less, and a neighbour more.
	s.sensitivity = sensitivity{chance: 0.6, claimShare: 0.92, matchWorth: 0.8, hypotheses: 1}
	if s.ranging {
		s.sensitivity = sensitivity{chance: 1, claimShare: 0.8, matchWorth: max(3/float64(len(g.Microphones)), 0.4), hypotheses: hypotheses}
	}
	s.front, s.line, _ = g.Front(area)
	s.level = !s.ranging && (!g.Overhead() || s.line)

	inside := slices.Clone(area)
	for _, microphone := range g.Microphones {
		inside = append(inside, floor.Below(microphone.Position))
	}
	s.room = inside.Bounds()
	if len(area) == 0 {
		margin := r2.Vec{X: elbowRoom, Y: elbowRoom}
		s.room = r2.Box{Min: r2.Sub(s.room.Min, margin), Max: r2.Add(s.room.Max, margin)}
	}
	return s
}

// behind returns how far a position lies behind a line array, in metres.
func (s *space) behind(position r3.Vec) float64 {
	return -r2.Dot(floor.Below(r3.Sub(position, s.geometry.Centroid)), s.front)
}

// start returns the belief in a talker somewhere in c.
func (s *space) start(c tdoa.Cell) filter {
	const least = 0.04 // metres: a search that is misled by noise is off by about this much
	if s.level {
		return newFilter(c.Centre, r3.Vec{X: s.reach / 10, Y: s.reach / 10, Z: s.reach / 6})
	}
	return newFilter(c.Centre, r3.Add(r3.Scale(0.5, c.Size), r3.Vec{X: least, Y: least, Z: human.MouthSpread / 2}))
}

// anchor holds the coordinates that the array cannot measure near what it
// assumes. Left free, they would drift with every change of linearisation.
func (s *space) anchor(f *filter) {
	if s.level {
		offset := r3.Sub(f.position(), s.geometry.Centroid)
		f.observe(r3.Unit(offset), s.reach-r3.Norm(offset), s.reach*s.reach/25)
	}
	if s.line || !s.level {
		f.observe(r3.Vec{Z: 1}, human.MouthHeight-f.mean[stateZ], human.MouthSpread*human.MouthSpread)
	}
	if z, held := f.mean[stateZ], min(max(f.mean[stateZ], human.LowestMouth), human.HighestMouth); z != held && !s.level {
		f.observe(r3.Vec{Z: 1}, held-z, headRadius*headRadius/9)
	}
	if behind := s.behind(f.position()); behind > 0 {
		f.mean[stateX] += 2 * behind * s.front.X
		f.mean[stateY] += 2 * behind * s.front.Y
	}
}

// diffusePrior returns the belief in a talker near position before anything is heard.
func diffusePrior(position r3.Vec) filter {
	return newFilter(position, r3.Vec{X: outskirts, Y: outskirts, Z: human.MouthSpread})
}

// prior weighs the response of a point. What a ranging array hears from beyond
// its microphones and the area is most often an image in a wall.
func (s *space) prior(point r2.Vec) float64 {
	if !s.ranging {
		return 1
	}
	beyond := max(s.room.Min.X-point.X, point.X-s.room.Max.X, s.room.Min.Y-point.Y, point.Y-s.room.Max.Y)
	return 1 - outsideCost*min(max(beyond/wallZone+0.5, 0), 1)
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
