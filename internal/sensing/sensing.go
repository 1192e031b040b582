// Package sensing describes a room and its sensors: what config reads, and the pipeline needs to know.
package sensing

import (
	"talkerd/array"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/internal/vision/camera"
)

// Room is what the pipeline knows of a room and its sensors.
type Room struct {
	Array *array.Geometry
	// Reference is the channel that carries what the room's loudspeakers play, or 0.
	Reference int
	// Area is where the room's talkers are, or nil for anywhere.
	Area  floor.Polygon
	Zones []fusion.Zone
	// Camera says that there is one, and Calibration is its pose, or nil if that is unknown.
	Camera      bool
	Calibration *camera.Calibration
	Evidence    fusion.Cues
	// Vajaria has speakers clustered by the method of Vajaria, Sarkar and Kasturi (2008), in place of speaker embeddings.
	Vajaria bool
	Turns   fusion.TurnSettings
}

// Channels returns how many channels a block of the room's sound must have.
func (r Room) Channels() int {
	channels := r.Reference
	for _, microphone := range r.Array.Microphones {
		channels = max(channels, microphone.Channel)
	}
	return channels
}

// Cues returns the evidence that the room asks for and has the sensors for.
func (r Room) Cues() fusion.Cues {
	cues := r.Evidence
	if len(r.Array.Microphones) < 2 {
		cues &^= fusion.Array
	}
	if !r.Camera {
		cues &^= fusion.VideoCues
	}
	return cues
}
