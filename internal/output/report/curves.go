package report

import (
	_ "embed"
	"html/template"
	"io"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/command/scoring"
)

var (
	//go:embed curves.svg
	curvesMarkup string

	// Each axis is 300 units long, and y runs down.
	curvesLayout = template.Must(template.New("curves").Funcs(template.FuncMap{
		"across": func(percent float64) int { return int(3*percent + 0.5) },
		"up":     func(percent float64) int { return 300 - int(3*percent+0.5) },
	}).Parse(curvesMarkup))
)

// Curves draws the precision-recall and hit-ratio curves side by side, as SVG.
func Curves(w io.Writer, curve []scoring.Point) error {
	type panel struct {
		Left       int
		Across, Up string
		Points     []r2.Vec // percent
		Graticule  []float64
	}
	lines := []float64{0, 20, 40, 60, 80, 100}
	precision := panel{Left: 70, Across: "Recall", Up: "Precision", Graticule: lines}
	hits := panel{Left: 470, Across: "Threshold", Up: "Hit ratio", Graticule: lines}
	for _, p := range curve {
		precision.Points = append(precision.Points, r2.Vec{X: p.Recall, Y: p.Precision})
		hits.Points = append(hits.Points, r2.Vec{X: 100 * p.Threshold, Y: p.HitRatio})
	}
	return curvesLayout.Execute(w, []panel{precision, hits})
}
