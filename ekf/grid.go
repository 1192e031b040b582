package ekf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/tdoa"
)

const (
	// floorStep is the width of a site within the room, in metres, and heights its number of cells.
	floorStep, heights = 0.1, 2
	// maxFloorCells bounds the cells within the room: a hall gets larger ones.
	maxFloorCells = 6000
	// growth is how much wider each cell outside the room is than the one before.
	growth = 1.18
	// elevations is the number of cells above one another on each bearing.
	elevations = 5
	// The number of bearings lies between these, as the array's width allows.
	leastBearings, mostBearings = 72, 240
)

// cell is a box in which a mouth may be.
type cell struct{ centre, size r3.Vec }

// grid divides the places that an array can tell apart into sites. Those of
// the floor stand in rows; bearings make a single row. Each site is a stack of
// cells, since the height of a mouth is unknown and of no interest.
type grid struct {
	// cells holds the sites row by row, each as layers cells.
	cells           []cell
	columns, layers int
	// echoes is 1 if each stack ends in the image of a mouth in the floor, and else 0.
	echoes int
	// xs and ys are the edges of the floor's columns and rows.
	xs, ys []float64
	// plan holds each site's place on the floor.
	plan []r2.Vec
}

func newGrid(s *space) *grid {
	g := &grid{}
	if s.level {
		g.coverBearings(s)
	} else {
		g.coverFloor(s)
	}
	for site := range len(g.cells) / g.layers {
		g.plan = append(g.plan, floor.Below(g.cells[site*g.layers].centre))
	}
	return g
}

func (g *grid) coverFloor(s *space) {
	size := s.room.Size()
	step := max(floorStep, math.Sqrt(size.X*size.Y/maxFloorCells))
	depth := 3 * mouthSpread
	g.layers = heights
	if !s.ranging {
		// From above, a step that changes no delay by a sample is wasted, and so is a second height.
		step = max(step, (s.geometry.Centroid.Z-mouthHeight)*tdoa.MetresPerSample/s.geometry.Span())
		g.layers, depth = 1, 0
	}
	xs, ys := divide(s.room.Min.X, s.room.Max.X, step), divide(s.room.Min.Y, s.room.Max.Y, step)
	g.xs, g.ys, g.columns = xs, ys, len(xs)-1
	for j := range len(ys) - 1 {
		for i := range g.columns {
			for layer := range g.layers {
				size := r3.Vec{X: xs[i+1] - xs[i], Y: ys[j+1] - ys[j], Z: depth / float64(g.layers)}
				corner := r3.Vec{X: xs[i], Y: ys[j], Z: mouthHeight - depth/2 + float64(layer)*size.Z}
				g.cells = append(g.cells, cell{r3.Add(corner, r3.Scale(0.5, size)), size})
			}
			if s.ranging {
				below := g.cells[len(g.cells)-1]
				below.centre.Z, below.size.Z = -mouthHeight, depth
				g.cells = append(g.cells, below)
			}
		}
	}
	if s.ranging {
		g.layers, g.echoes = g.layers+1, 1
	}
}

// divide returns the edges of cells that are step wide from low to high, and widen through the outskirts on both sides.
func divide(low, high, step float64) []float64 {
	edges := []float64{low}
	for edges[len(edges)-1] < high {
		edges = append(edges, edges[len(edges)-1]+step)
	}
	for step *= growth; edges[0] > low-outskirts; step *= growth {
		edges = slices.Concat([]float64{edges[0] - step}, edges, []float64{edges[len(edges)-1] + step})
	}
	return edges
}

func (g *grid) coverBearings(s *space) {
	centroid := s.geometry.Centroid
	g.layers = elevations
	g.columns = min(max(int(4*math.Pi*s.geometry.Span()/tdoa.MetresPerSample), leastBearings), mostBearings)
	// The steepest directions are those of the lowest and highest mouths at a metre.
	low, high := min(math.Atan(lowestMouth-centroid.Z), 0), max(math.Atan(highestMouth-centroid.Z), 0)
	rise, width := (high-low)/elevations, 2*math.Pi/float64(g.columns)*s.reach
	for i := range g.columns {
		heading := floor.Heading(360 * float64(i) / float64(g.columns))
		for layer := range elevations {
			sin, cos := math.Sincos(low + (float64(layer)+0.5)*rise)
			way := r3.Vec{X: cos * heading.X, Y: cos * heading.Y, Z: sin}
			g.cells = append(g.cells, cell{r3.Add(centroid, r3.Scale(s.reach, way)), r3.Vec{X: width, Y: width, Z: rise * s.reach}})
		}
	}
}
