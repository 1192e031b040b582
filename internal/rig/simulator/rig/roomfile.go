package rig

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator"
)

// RoomFile returns the YAML that describes a scene as Room does. sound and
// camera are the lines, such as "device: array", that say where each comes from.
func RoomFile(scene simulator.Scene, name string, sound, camera []string) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }

	line("room:\n  name: %s", name)
	if scene.Area != nil {
		line("  area: %s", corners(scene.Area))
	}
	line("array:\n  %s\n  microphones:", strings.Join(sound, "\n  "))
	for _, m := range microphones(scene) {
		line("    - {channel: %d, position: %s}", m.Channel, point(m.Position))
	}
	if len(scene.Array.Pairs) > 0 {
		line("  pairs:")
	}
	for _, pair := range pairs(scene.Array) {
		line("    - [%d, %d]", pair[0], pair[1])
	}
	if scene.Array.Reference {
		line("  reference: %d", scene.Array.ReferenceChannel())
	}

	if c := scene.Camera; c != nil {
		line("camera:\n  %s", strings.Join(camera, "\n  "))
		switch c.Calibration {
		case simulator.ByPose:
			line("  position: %s\n  look_at: %s\n  fov: %.2f", point(c.Position), point(c.LookAt), c.FOV)
		case simulator.ByLandmarks:
			line("  landmarks:")
			for _, mark := range scene.Landmarks() {
				line("    - {position: %s, image: [%.4f, %.4f]}", point(mark.Position), mark.Image.X, mark.Image.Y)
			}
		case simulator.Uncalibrated:
		}
	}

	if len(scene.Zones) > 0 {
		line("zones:")
	}
	for _, zone := range scene.Zones {
		line("  - {name: %s, area: %s, ignore: %t}", zone.Name, corners(zone.Area), zone.Ignore)
	}
	return text.String()
}

func point(p r3.Vec) string { return fmt.Sprintf("[%.4f, %.4f, %.4f]", p.X, p.Y, p.Z) }

func corners(area floor.Polygon) string {
	var points []string
	for _, p := range area {
		points = append(points, fmt.Sprintf("[%.2f, %.2f]", p.X, p.Y))
	}
	return "[" + strings.Join(points, ", ") + "]"
}
