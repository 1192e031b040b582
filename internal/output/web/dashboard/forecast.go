package dashboard

import (
	"math"

	"talkerd/array"
	"talkerd/ekf"
	"talkerd/fusion"
	"talkerd/internal/pipeline"
)

// forecast is the answer of /api/forecast: the error to expect of the microphones alone.
type forecast struct {
	// Unit is m where the array gives a position, degrees where it gives a bearing, and otherwise "".
	Unit string `json:"unit"`
	// Origin is the corner of the first cell, and Cell the side of each, in metres.
	Origin pair    `json:"origin"`
	Cell   float64 `json:"cell"`
	// Worst is the largest error in the area, which talkerd check gives too. It is null if nothing can be observed somewhere.
	Worst *float64 `json:"worst"`
	// Rows go up y, and each along x. A cell is null where nothing can be observed.
	Rows [][]*float64 `json:"rows"`
}

func newForecast(sensing pipeline.Room) forecast {
	if sensing.Array.Observes(sensing.Area) == array.Nothing || !sensing.Cues().Has(fusion.Array) {
		return forecast{Rows: [][]*float64{}}
	}
	errors := ekf.NewErrorMap(sensing.Array, sensing.Area)
	f := forecast{Unit: "m", Origin: pairOf(errors.Origin), Cell: errors.Cell, Worst: finite(errors.Worst)}
	if errors.Degrees {
		f.Unit = "degrees"
	}
	for _, values := range errors.Rows {
		row := make([]*float64, len(values))
		for x, value := range values {
			row[x] = finite(value)
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}

// finite returns an error, rounded, or nil if it is infinite.
func finite(value float64) *float64 {
	if value < math.Inf(1) {
		return new(rounded(value, 4))
	}
	return nil
}
