package calibrate

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/array"
	"talkerd/array/resect"
	"talkerd/floor"
)

// report returns YAML comments that say what was found.
func report(stated *array.Geometry, spots []Spot, faults []array.Fault, solution resect.Solution) []byte {
	var text bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&text, "# "+format+"\n", args...) }
	if len(solution.Slips) == 0 {
		line("The array is as the room file says, as far as %d spots can tell. Nothing was changed.", len(spots))
	} else {
		line("Corrected from %d spots:", len(spots))
	}
	for _, slip := range solution.Slips {
		line("  - %s", slip)
	}
	for _, fault := range faults {
		line("Channel %d %s; %s.", fault.Channel, fault.Condition.Symptom(), fault.Remedy())
	}
	if len(solution.Slips) > 0 && len(spots) == resect.MinSpots {
		line("Three spots fix an offset only roughly, and in the wrong order they look like a mirror image. Five are safer.")
	}

	centre := floor.Below(stated.Centroid)
	miss := func(spot Spot, from, heard r2.Vec) string {
		if stated.Ranging() {
			return fmt.Sprintf("%.2f m", r2.Norm(r2.Sub(heard, floor.Below(spot.Mouth))))
		}
		return fmt.Sprintf("%.0f degrees", math.Abs(floor.Turn(floor.Azimuth(from, floor.Below(spot.Mouth)), floor.Azimuth(from, heard))))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "# Error\tbefore\tafter\n")
	for i, spot := range spots {
		fmt.Fprintf(table, "# at spot %d %v\t%s\t%s", i+1, spot,
			miss(spot, centre, solution.Before.Heard[i]), miss(spot, r2.Add(centre, floor.Below(solution.Shift)), solution.After.Heard[i]))
		if slices.Contains(solution.Strays, i) {
			fmt.Fprint(table, "\tthe talker seems to have stood elsewhere")
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "# residual of the paths\t%.1f mm\t%.1f mm\n\n", 1000*solution.Before.Residual, 1000*solution.After.Residual)
	_ = table.Flush() // to memory
	return text.Bytes()
}
