package ekf

import (
	"math"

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
	// lowestMouth and highestMouth bound the search.
	lowestMouth, highestMouth = 0.85, 2.05
	// outskirts is how far the search reaches past the array and the area, so that
	// speech from outside is found where it is, and not at a likeness inside.
	outskirts = 3.0
	// usualRange is the distance at which a small array, which cannot measure one, keeps its tracks.
	usualRange = 1.5
	// nearestRange and farthestRange bound a small array's search, as fractions of that.
	nearestRange, farthestRange = 0.6, 1.8
)

// space is where an array looks for mouths, and what it assumes of the
// coordinates that it cannot measure.
type space struct {
	geometry *array.Geometry
	bounds   r3.Box
	observes array.Observability
	// ranging arrays measure all three coordinates. Of the others, those overhead
	// assume a height, and the rest, which are level, assume reach as the range.
	ranging, level bool
	reach          float64
	// A line keeps its tracks to the side that front points to.
	line  bool
	front r2.Vec
}

func newSpace(g *array.Geometry, area floor.Polygon) *space {
	s := &space{geometry: g, observes: g.Observes(area), ranging: g.Ranging(), reach: max(usualRange, 1.5*g.Span())}
	s.front, s.line, _ = g.Front(area)
	s.level = !s.ranging && (!g.Overhead() || s.line)

	corners, margin := floor.Polygon{}, farthestRange*s.reach
	for _, microphone := range g.Microphones {
		corners = append(corners, floor.Below(microphone.Position))
	}
	if !s.level {
		corners, margin = append(corners, area...), outskirts
		if len(area) == 0 && (s.line || !s.ranging) {
			margin *= 2
		}
	}
	plan := corners.Bounds()
	// Someone who measures heights from the array, and not from the floor, still gets a bearing.
	s.bounds = r3.NewBox(
		plan.Min.X-margin, plan.Min.Y-margin, min(lowestMouth, g.Centroid.Z),
		plan.Max.X+margin, plan.Max.Y+margin, highestMouth)
	return s
}

// admits reports whether a mouth may lie in c.
func (s *space) admits(c cell) bool {
	radius := r3.Norm(c.size) / 2
	offset := r3.Sub(c.centre, s.geometry.Centroid)
	if s.line && r2.Dot(floor.Below(offset), s.front) < -radius {
		return false
	}
	distance := r3.Norm(offset)
	if s.crowds(c) {
		return !s.level || distance+radius > nearestRange*s.reach && distance-radius < farthestRange*s.reach
	}
	return !s.level || distance > nearestRange*s.reach && distance < farthestRange*s.reach
}

// crowds reports whether c is so large for its distance from a microphone that delays are not linear across it.
func (s *space) crowds(c cell) bool {
	for _, microphone := range s.geometry.Microphones {
		if r3.Norm(c.size) > r3.Norm(r3.Sub(c.centre, microphone.Position)) {
			return true
		}
	}
	return false
}

// start returns the belief in a talker somewhere in c.
func (s *space) start(c cell) filter {
	const least = 0.04 // metres: a search that is misled by noise is off by about this much
	if s.level {
		scale := s.reach / r3.Norm(r3.Sub(c.centre, s.geometry.Centroid))
		if s.geometry.Span() < s.reach/3 {
			c.centre = r3.Add(s.geometry.Centroid, r3.Scale(scale, r3.Sub(c.centre, s.geometry.Centroid)))
		}
		return newFilter(c.centre, r3.Vec{X: s.reach / 6, Y: s.reach / 6, Z: s.reach / 6})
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
	if z, held := f.mean[stateZ], min(max(f.mean[stateZ], s.bounds.Min.Z), s.bounds.Max.Z); z != held {
		f.observe(r3.Vec{Z: 1}, held-z, 1e-4)
	}
	if behind := -r2.Dot(floor.Below(r3.Sub(f.position(), s.geometry.Centroid)), s.front); behind > 0 {
		f.mean[stateX] += 2 * behind * s.front.X
		f.mean[stateY] += 2 * behind * s.front.Y
	}
}

// ignorance returns the belief in a talker near position before anything is heard.
func (s *space) ignorance(position r3.Vec) filter {
	return newFilter(position, r3.Vec{X: outskirts, Y: outskirts, Z: mouthSpread})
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
