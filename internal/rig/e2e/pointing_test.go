package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/config"
	"talkerd/floor"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig/browser"
)

func clickFloor(tab *browser.Tab, point r2.Vec) { tab.Do(chromedp.MouseClickXY(onPlan(tab, point))) }

// onPlan finds a point of the demo's floor in the window, from where the room's area is drawn.
func onPlan(tab *browser.Tab, point r2.Vec) (x, y float64) {
	area := simulator.Demo().Area.Bounds()
	return tab.Pixel("#plan-floor .area", (point.X-area.Min.X)/area.Size().X, (area.Max.Y-point.Y)/area.Size().Y)
}

// accepted returns the room that the daemon reads from the demo's room file with lines added.
func accepted(t *testing.T, lines string, withCamera bool) *config.Room {
	t.Helper()
	scene, camera := simulator.Demo(), []string{"source: " + rig.VideoName}
	scene.Zones, scene.Camera.Calibration = nil, simulator.Uncalibrated
	if !withCamera {
		scene.Camera = nil
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, rig.VideoName), "")
	room, err := config.Load(write(t, filepath.Join(folder, rig.RoomName), rig.RoomFile(scene, "den", []string{"device: array"}, camera)+lines))
	check(t, err)
	return room
}

func drawnZoneIsAccepted(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	corners := floor.Polygon{{X: 1, Y: 0.6}, {X: 2.5, Y: 0.6}, {X: 2.5, Y: 1.4}, {X: 1, Y: 1.2}}
	tab.Click(`nav [href="#zones"]`)
	tab.Type("#zone-name", "door")
	astray := r2.Vec{X: 1.5, Y: 2.5}
	for _, corner := range append(corners[:3:3], astray) {
		clickFloor(tab, corner)
	}
	fromX, fromY := onPlan(tab, astray)
	toX, toY := onPlan(tab, corners[3])
	tab.Do(chromedp.DragAndDropXY(fromX, fromY, toX, toY))
	zones := accepted(t, tab.AwaitText("#zone-excerpt pre", "[1, 1.2]"), false).Sensing.Zones
	if len(zones) != 4 || zones[0].Name != "whiteboard" || zones[3].Name != "door" || fmt.Sprint(zones[3].Area) != fmt.Sprint(corners) {
		t.Errorf("the daemon read %+v", zones)
	}
	tab.Click("#zone-excerpt button")
	tab.AwaitText("#zone-excerpt button", "Copied")
}

func nameIsNeverMarkup(_ *testing.T, tab *browser.Tab, _ *watchedDemo) {
	tab.Type("#zone-name", `<b>&"x`)
	tab.AwaitText("#zone-excerpt .note", `"<b>&\"x" is not a valid name`)
	tab.AwaitText("#plan-draft text", `<b>&"x`)
	tab.Await(`!$("#zone-excerpt pre").checkVisibility() && !$("#zone-card b, #plan b")`)
}

func sectorIsDrawnByKeyboard(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	tab.Click("#zone-clear")
	tab.Type("#zone-name", "side"+kb.Tab+"S"+kb.Tab+" ")
	clickFloor(tab, r2.Vec{X: 4, Y: 2.5})
	// From a metre east of the array's centre to a metre north of it, in steps of 5 cm.
	tab.Do(chromedp.KeyEvent(strings.Repeat(kb.ArrowLeft+kb.ArrowUp, 20) + kb.Enter))
	zone := accepted(t, tab.AwaitText("#zone-excerpt pre", "azimuth"), false).Sensing.Zones[3]
	if zone.Name != "side" || !zone.Ignore || math.Abs(floor.Turn(zone.Azimuth[0], 0)) > 10 || math.Abs(zone.Azimuth[1]-90) > 10 {
		t.Errorf("the daemon read %+v", zone)
	}
}

func landmarksFindTheCamera(t *testing.T, tab *browser.Tab, _ *watchedDemo) {
	truth := simulator.Demo().Camera
	tab.Click(`nav [href="#camera"]`)
	for i, mark := range simulator.Demo().Landmarks() {
		tab.ClickAt("#picture-pad", mark.Image.X, mark.Image.Y)
		tab.AwaitText("#landmark-help", fmt.Sprintf("mark %d on the plan", i+1))
		clickFloor(tab, floor.Below(mark.Position))
	}
	tab.Await(`!$("#landmark-excerpt button").disabled && $("#picture-grid line")`)
	found := accepted(t, tab.AwaitText("#landmark-excerpt pre", "landmarks:"), true).Sensing.Calibration.Model(16.0 / 9)
	if r3.Norm(r3.Sub(found.Position, truth.Position)) > 0.3 {
		t.Errorf("the camera is at %v, and was put at %v", truth.Position, found.Position)
	}
}
