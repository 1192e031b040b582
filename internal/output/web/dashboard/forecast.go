package dashboard

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/fusion"
	"talkerd/internal/pipeline"
)

// forecastCells is how many cells lie along the longer side of the map of expected error.
const forecastCells = 64

// forecast is the answer of /api/forecast: the error to expect of the microphones alone.
type forecast struct {
	// Unit is m where the array gives a position, degrees where it gives a bearing, and otherwise "".
	Unit string `json:"unit"`
	// Origin is the corner of the first cell, and Cell the side of each, in metres.
	Origin pair    `json:"origin"`
	Cell   float64 `json:"cell"`
	// Rows go up y, and each along x. A cell is null where nothing can be observed.
	Rows [][]*float64 `json:"rows"`
}

func newForecast(sensing pipeline.Room) forecast {
	observes := sensing.Array.Observes(sensing.Area)
	if observes == array.Nothing || !sensing.Cues().Has(fusion.Array) {
		return forecast{Rows: [][]*float64{}}
	}
	box := extent(sensing)
	if sensing.Area != nil {
		box = sensing.Area.Bounds()
	}
	size, expect := box.Size(), ekf.Expect(sensing.Array, sensing.Area)
	f := forecast{Unit: "m", Origin: pairOf(box.Min), Cell: max(size.X, size.Y) / forecastCells}
	if observes == array.Bearing {
		f.Unit = "degrees"
	}
	for y := range int(math.Ceil(size.Y / f.Cell)) {
		row := make([]*float64, int(math.Ceil(size.X/f.Cell)))
		for x := range row {
			sigma, degrees := expect.At(r2.Add(box.Min, r2.Scale(f.Cell, r2.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5})))
			if observes == array.Bearing {
				sigma = degrees
			}
			if sigma < math.Inf(1) {
				row[x] = new(rounded(sigma, 4))
			}
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}
