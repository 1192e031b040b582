// Package rig wires a simulated scene to the rest of talkerd: as the room that
// the pipeline is told of, as live sources, as a recording on disk, and as a
// scored run.
package rig

import (
	"math"

	"talkerd/array"
	"talkerd/fusion"
	"talkerd/internal/command/scoring"
	"talkerd/internal/pipeline"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/vision/camera"
)

// Room returns what the installer knows of a scene, with the default settings.
func Room(scene simulator.Scene) (pipeline.Room, error) {
	geometry, err := array.New(microphones(scene), pairs(scene.Array))
	if err != nil {
		return pipeline.Room{}, err
	}
	room := pipeline.Room{
		Array: geometry, Reference: scene.Array.ReferenceChannel(), Area: scene.Area, Camera: scene.Camera != nil,
		Evidence: fusion.DefaultCues, Turns: fusion.DefaultTurnSettings(),
	}
	for _, zone := range scene.Zones {
		room.Zones = append(room.Zones, fusion.Zone{Name: zone.Name, Area: zone.Area, Ignore: zone.Ignore})
	}
	switch c := scene.Camera; {
	case c != nil && c.Calibration == simulator.ByPose:
		room.Calibration, err = camera.FromPose(c.Position, c.LookAt, c.FOV)
	case c != nil && c.Calibration == simulator.ByLandmarks:
		var landmarks []camera.Landmark
		for _, mark := range scene.Landmarks() {
			landmarks = append(landmarks, camera.Landmark(mark))
		}
		room.Calibration, err = camera.FromLandmarks(landmarks)
	}
	return room, err
}

func microphones(scene simulator.Scene) []array.Microphone {
	var surveyed []array.Microphone
	for i, position := range scene.Surveyed() {
		surveyed = append(surveyed, array.Microphone{Channel: scene.Array.Channel(i), Position: position})
	}
	return surveyed
}

// pairs returns the channels of each pair.
func pairs(a simulator.Array) [][2]int {
	var channels [][2]int
	for _, pair := range a.Pairs {
		channels = append(channels, [2]int{a.Channel(pair[0]), a.Channel(pair[1])})
	}
	return channels
}

// Truth returns as much of a step's truth as a room's sensors can be asked
// for: a bearing from a compact array, and a position from a spread one, from
// one overhead, or from a compact one with a calibrated camera.
func Truth(room pipeline.Room, truth simulator.Truth) scoring.Truth {
	row := scoring.Truth{T: truth.T, Speaker: scoring.Label(truth.Speaker)}
	if truth.Speaker == "" {
		return row
	}
	for i, edge := range truth.Box {
		row.Box[i] = round(edge)
	}
	holder := place(room, truth.Talker)
	row.X, row.Y, row.Azimuth = holder.X, holder.Y, holder.Azimuth
	for _, other := range truth.Others {
		row.Others = append(row.Others, place(room, other))
	}
	return row
}

func place(room pipeline.Room, talker simulator.Talker) scoring.Other {
	known, observes := scoring.Other{Speaker: scoring.Label(talker.Speaker)}, room.Array.Observes(room.Area)
	if observes != array.Nothing && !room.Array.Ranging() {
		known.Azimuth = fusion.Measured(round(talker.Azimuth))
	}
	if observes == array.Position || observes == array.Bearing && room.Calibration != nil {
		known.X, known.Y = fusion.Measured(round(talker.Mouth.X)), fusion.Measured(round(talker.Mouth.Y))
	}
	return known
}

func round(value float64) float64 { return math.Round(value*1000) / 1000 }
