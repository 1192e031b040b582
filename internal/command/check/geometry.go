package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/config"
	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/internal/pipeline"
)

const (
	// Without an area, the map reaches this many metres round a compact array.
	usualReach = 3
	// mapCells is the number of cells along the map's longer side.
	mapCells = 12
	// The errors beyond which neighbours at a table are taken for each other.
	poorMetres, poorDegrees = 0.3, 10
)

// geometry says what the sensors can observe, and how well across the area.
func geometry(room *config.Room) Finding {
	sensing := room.Sensing
	together, cause := room.Observability()
	if together == array.Nothing {
		if len(sensing.Array.Microphones) > 1 && sensing.Evidence.Has(fusion.Array) {
			return found(Warning, "geometry", "gives no direction: %s; give a room.area that lies on one side of the line", cause)
		}
		return found(OK, "geometry", "gives who speaks, but not where: %s", cause)
	}
	text := fmt.Sprintf("%d microphones, %.2f m across, give ", len(sensing.Array.Microphones), sensing.Array.Span())
	forecast := ekf.Expect(sensing.Array, sensing.Area)
	unit, poor, at := "cm", float64(100*poorMetres), func(point r2.Vec) float64 { metres, _ := forecast.At(point); return 100 * metres }
	if sensing.Array.Observes(sensing.Area) == array.Position {
		text += "a position on the floor"
	} else {
		unit, poor, at = "degrees", poorDegrees, func(point r2.Vec) float64 { _, degrees := forecast.At(point); return degrees }
		if text += "a bearing"; together == array.Position {
			text += ", and the camera adds the range"
		} else {
			text += " but no range; for x and y, spread them round the room or add a calibrated camera"
		}
	}

	drawing, errors := chart(sensing, at)
	if len(errors) == 0 {
		return Finding{OK, "geometry", text}
	}
	slices.Sort(errors)
	median := errors[len(errors)/2]
	text += fmt.Sprintf("\nExpect an error of about %s %s in an ordinary room, and %s at the worst place.", figure(median), unit, figure(errors[len(errors)-1]))
	verdict := OK
	if median > poor {
		verdict, text = Warning, text+" That will confuse neighbours; move the microphones nearer to the talkers, and further apart."
	}
	return Finding{verdict, "geometry", text + "\nThe error in " + unit + " by place, with * at the microphones:\n" + drawing}
}

// chart draws the errors on a plan, and returns those within the area.
func chart(sensing pipeline.Room, at func(r2.Vec) float64) (drawing string, errors []float64) {
	var microphones floor.Polygon
	for _, microphone := range sensing.Array.Microphones {
		microphones = append(microphones, floor.Below(microphone.Position))
	}
	box := slices.Concat(microphones, sensing.Area).Bounds()
	if size := box.Size(); sensing.Area == nil && min(size.X, size.Y) < usualReach {
		centre := box.Center()
		box = box.Union(r2.NewBox(centre.X-usualReach, centre.Y-usualReach, centre.X+usualReach, centre.Y+usualReach))
	}
	size := box.Size()
	step := max(size.X, size.Y) / mapCells
	columns, rows := int(math.Ceil(size.X/step-0.5)), max(int(math.Ceil(size.Y/step-0.5)), 1)
	cell := r2.Vec{X: size.X / float64(max(columns, 1)), Y: size.Y / float64(rows)}

	var text strings.Builder
	for row := rows - 1; row >= 0; row-- {
		y := box.Min.Y + (float64(row)+0.5)*cell.Y
		fmt.Fprintf(&text, "y %5.1f |", y)
		for column := range columns {
			point, label := r2.Vec{X: box.Min.X + (float64(column)+0.5)*cell.X, Y: y}, "."
			if slices.ContainsFunc(microphones, func(m r2.Vec) bool {
				return min(int((m.X-box.Min.X)/cell.X), columns-1) == column && min(int((m.Y-box.Min.Y)/cell.Y), rows-1) == row
			}) {
				label = "*"
			} else if sensing.Area == nil || sensing.Area.Contains(point) {
				errors = append(errors, at(point))
				label = figure(errors[len(errors)-1])
			}
			fmt.Fprintf(&text, "%5s", label)
		}
		text.WriteString("\n")
	}
	text.WriteString("        x")
	for column := range columns {
		fmt.Fprintf(&text, "%5.1f", box.Min.X+(float64(column)+0.5)*cell.X)
	}
	return text.String(), errors
}

func figure(value float64) string {
	if !(value < 100) {
		return "99+"
	}
	return fmt.Sprintf("%.0f", max(value, 1))
}
