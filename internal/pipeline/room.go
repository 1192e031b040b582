package pipeline

import (
	"talkerd/array"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/fusion/camera"
)

// Room is what the pipeline knows of a room.
type Room struct {
	Array *array.Geometry
	// Reference is the channel that carries what the loudspeakers play, or 0.
	Reference int
	Area      floor.Polygon
	Zones     []fusion.Zone
	Camera    bool
	// Calibration is nil for an uncalibrated camera.
	Calibration *camera.Calibration
	Evidence    fusion.Cues
	Turns       fusion.TurnSettings
}
