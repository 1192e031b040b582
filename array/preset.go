package array

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

// Preset is a commercial array.
type Preset struct {
	// Name is what a room file calls it.
	Name string
	// Product is its name on the box, with the firmware that delivers raw microphones.
	Product string
	// Channels is the number of channels that the device offers.
	Channels int
	// Reference is the channel that carries playback, or 0.
	Reference int

	firstChannel int
	// layout is in millimetres and channel order, seen from the side that sound enters.
	layout [][2]float64
}

var presets = []Preset{
	{"respeaker-usb-v2", "ReSpeaker USB Mic Array v2 with the 6-channel firmware", 6, 6, 2,
		[][2]float64{{-32, 0}, {0, -32}, {32, 0}, {0, 32}}},
	{"respeaker-xvf3800", "ReSpeaker XVF3800 with the 6-channel firmware", 6, 0, 3,
		[][2]float64{{33, -33}, {33, 33}, {-33, 33}, {-33, -33}}},
	{"respeaker-2mic-hat", "ReSpeaker 2-mic HAT", 2, 0, 1,
		[][2]float64{{-29, 0}, {29, 0}}},
	{"respeaker-4mic-hat", "ReSpeaker 4-mic HAT", 4, 0, 1,
		[][2]float64{{-40.5, 0}, {0, 40.5}, {40.5, 0}, {0, -40.5}}},
	{"respeaker-6mic-hat", "ReSpeaker 6-mic HAT", 8, 7, 1,
		[][2]float64{{-23.2, 40.1}, {-46.3, 0}, {-23.2, -40.1}, {23.2, -40.1}, {46.3, 0}, {23.2, 40.1}}},
	{"minidsp-uma-8", "miniDSP UMA-8 with the raw firmware", 8, 0, 1,
		[][2]float64{{0, 0}, {0, 43}, {37, 21}, {37, -21}, {0, -43}, {-37, -21}, {-37, 21}}},
	// Acoular gives this layout as seen from behind, so its x is negated here.
	{"minidsp-uma-16", "miniDSP UMA-16", 16, 0, 1,
		[][2]float64{
			{-21, -63}, {-63, -63}, {-21, -21}, {-63, -21}, {-21, 21}, {-63, 21}, {-21, 63}, {-63, 63},
			{63, 63}, {21, 63}, {63, 21}, {21, 21}, {63, -21}, {21, -21}, {63, -63}, {21, -63},
		}},
	{"matrix-creator", "MATRIX Creator", 8, 0, 1,
		[][2]float64{
			{20.09, -48.5}, {-20.09, -48.5}, {-48.5, -20.09}, {-48.5, 20.09},
			{-20.09, 48.5}, {20.09, 48.5}, {48.5, 20.09}, {48.5, -20.09},
		}},
}

// LookupPreset returns the preset of that name.
func LookupPreset(name string) (Preset, bool) {
	i := slices.IndexFunc(presets, func(p Preset) bool { return p.Name == name })
	if i < 0 {
		return Preset{}, false
	}
	return presets[i], true
}

// PresetNames lists the names that LookupPreset knows.
func PresetNames() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.Name
	}
	return names
}

// Place returns the microphones of the preset lying level with its centre at
// position and its own +x axis at an azimuth of yaw degrees. Facing down, as on
// a ceiling, it has been turned over about that axis.
func (p Preset) Place(position r3.Vec, yaw float64, facingDown bool) []Microphone {
	microphones := make([]Microphone, len(p.layout))
	for i, millimetres := range p.layout {
		offset := r2.Vec{X: millimetres[0] / 1000, Y: millimetres[1] / 1000}
		if facingDown {
			offset.Y = -offset.Y
		}
		offset = r2.Rotate(offset, yaw*math.Pi/180, r2.Vec{})
		microphones[i] = Microphone{Channel: p.firstChannel + i, Position: r3.Add(position, r3.Vec{X: offset.X, Y: offset.Y})}
	}
	return microphones
}

// Stand returns the microphones of the preset standing upright, as on a wall, with
// its centre at position and its own +y axis up. Sound enters from an azimuth of
// yaw degrees, and seen from there the preset's +x axis points right.
func (p Preset) Stand(position r3.Vec, yaw float64) []Microphone {
	microphones := make([]Microphone, len(p.layout))
	for i, millimetres := range p.layout {
		offset := r2.Rotate(r2.Vec{Y: millimetres[0] / 1000}, yaw*math.Pi/180, r2.Vec{})
		microphones[i] = Microphone{Channel: p.firstChannel + i, Position: r3.Add(position, r3.Vec{X: offset.X, Y: offset.Y, Z: millimetres[1] / 1000})}
	}
	return microphones
}
