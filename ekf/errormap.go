package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/floor"
)

const (
	// mapCells is how many cells lie along the longer side of an ErrorMap.
	mapCells = 64
	// armsLength is the nearest that a talker comes to a table array, in metres. Over the array a direction has no azimuth.
	armsLength = 0.5
)

// ErrorMap is a Forecast over the area, or without one, round the array.
type ErrorMap struct {
	// Degrees says that the errors are of the azimuth. Otherwise they are of the position, in metres.
	Degrees bool
	// Origin is the corner of the first cell, and Cell the side of each, in metres.
	Origin r2.Vec
	Cell   float64
	// Rows go up y, and each along x. An error is infinite where nothing can be observed.
	Rows [][]float64
	// Median and Worst are those of the cells in the area.
	Median, Worst float64

	area floor.Polygon
}

// NewErrorMap returns the map for an array. area is where the talkers are; it may be nil.
func NewErrorMap(g *array.Geometry, area floor.Polygon) *ErrorMap {
	forecast := Expect(g, area)
	box := forecast.space.room
	if area != nil {
		box = area.Bounds()
	}
	size, centroid := box.Size(), floor.Below(g.Centroid)
	m := &ErrorMap{Degrees: forecast.space.observes != array.Position, Origin: box.Min, Cell: max(size.X, size.Y) / mapCells, area: area}
	for y := range int(math.Ceil(size.Y / m.Cell)) {
		row := make([]float64, int(math.Ceil(size.X/m.Cell)))
		for x := range row {
			point := m.centre(x, y)
			if m.Degrees && r2.Norm(r2.Sub(point, centroid)) < armsLength {
				point = r2.Add(centroid, r2.Scale(armsLength, floor.Heading(floor.Azimuth(centroid, point))))
			}
			metres, degrees := forecast.At(point)
			if row[x] = metres; m.Degrees {
				row[x] = degrees
			}
		}
		m.Rows = append(m.Rows, row)
	}
	if errors := m.Within(box); len(errors) > 0 {
		m.Median, m.Worst = errors[len(errors)/2], errors[len(errors)-1]
	}
	return m
}

// Bounds returns the part of the ground plane that the map covers.
func (m *ErrorMap) Bounds() r2.Box {
	return r2.Box{Min: m.Origin, Max: r2.Add(m.Origin, r2.Vec{X: m.Cell * float64(len(m.Rows[0])), Y: m.Cell * float64(len(m.Rows))})}
}

// Within returns the errors of the cells that lie in the area and in a box, the least first.
func (m *ErrorMap) Within(box r2.Box) (errors []float64) {
	for y, row := range m.Rows {
		for x, value := range row {
			if point := m.centre(x, y); box.Contains(point) && (m.area == nil || m.area.Contains(point)) {
				errors = append(errors, value)
			}
		}
	}
	slices.Sort(errors)
	return errors
}

func (m *ErrorMap) centre(x, y int) r2.Vec {
	return r2.Add(m.Origin, r2.Scale(m.Cell, r2.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5}))
}
