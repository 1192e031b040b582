package check_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/config"
	"talkerd/floor"
	"talkerd/internal/command/check"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
)

func TestEveryExampleIsARoomThatWorks(t *testing.T) {
	folder := t.TempDir()
	if err := errors.Join(
		os.CopyFS(folder, os.DirFS("../../../examples")),
		os.WriteFile(filepath.Join(folder, "camera.secret"), []byte("secret"), 0o600),
		os.WriteFile(filepath.Join(folder, "mqtt.secret"), []byte("secret"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			room, err := config.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, finding := range check.File(room) {
				if finding.Verdict != check.OK {
					t.Errorf("%s: %s", finding.Part, finding.Text)
				}
			}
			if g, area := room.Sensing.Array, room.Sensing.Area; g.Observes(area) != array.Nothing {
				if placed := placedShare(t, g, area); placed < 85 {
					t.Errorf("%.0f%% of a simulated talk was placed", placed)
				}
			}
		})
	}
}

// placedShare simulates two people who talk on opposite sides of an area, or of the array if there
// is none, in a room just large enough. It returns the percentage of their speech that is placed rightly.
func placedShare(t *testing.T, g *array.Geometry, area floor.Polygon) float64 {
	t.Helper()
	if centre := floor.Below(g.Centroid); area == nil {
		area = simulator.Rectangle(centre.X-2, centre.Y-2, centre.X+2, centre.Y+2)
	}
	everything := slices.Clone(area)
	for _, m := range g.Microphones {
		everything = append(everything, floor.Below(m.Position))
	}
	bounds, margin := everything.Bounds(), r2.Vec{X: 0.1, Y: 0.1}
	shift, size := r2.Sub(margin, bounds.Min), r2.Add(bounds.Size(), r2.Scale(2, margin))

	scene := simulator.NewScene(1, 7)
	scene.Size, scene.Array, scene.Area = r3.Vec{X: size.X, Y: size.Y, Z: 3}, simulator.Array{}, nil
	for _, m := range g.Microphones {
		scene.Array.Microphones = append(scene.Array.Microphones, r3.Add(m.Position, r3.Vec{X: shift.X, Y: shift.Y}))
	}
	for _, corner := range area {
		scene.Area = append(scene.Area, r2.Add(corner, shift))
	}
	box := scene.Area.Bounds()
	for i, side := range []float64{-0.25, 0.25} {
		place := r2.Add(box.Center(), r2.Scale(side, box.Size()))
		facing := floor.Azimuth(place, floor.Below(scene.Array.Centre()))
		scene.People = append(scene.People, simulator.Seated(place.X, place.Y, facing).Talking(1+3*float64(i), 3.7+3*float64(i)))
	}
	room, err := rig.Room(scene)
	if err != nil {
		t.Fatal(err)
	}
	figures := rig.Run(scene, room).Figures
	if figures.PositionOK.Known {
		return figures.PositionOK.Value
	}
	return figures.AzimuthOK.Value
}
