// Package webcam chooses the mode of a V4L2 camera. Left alone, many open
// uncompressed at their largest size, of which USB carries five pictures a second.
package webcam

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"slices"
)

const (
	// wantedRate is the pictures a second that are used.
	wantedRate = 10
	// ampleWidth, in pixels, is twice what is used, and enough to click landmarks on.
	ampleWidth = 640
	// sameShape is how far two sizes' aspects may differ, as a share, and show the same view.
	sameShape = 0.02
)

// ffmpegFormats names V4L2's pixel formats as ffmpeg does.
var ffmpegFormats = map[string]string{
	"YUYV": "yuyv422", "UYVY": "uyvy422", "NV12": "nv12", "YU12": "yuv420p", "RGB3": "rgb24", "BGR3": "bgr24", "GREY": "gray",
	"MJPG": "mjpeg", "JPEG": "mjpeg", "H264": "h264",
}

// A mode is one way in which a camera can send pictures.
type mode struct {
	format        string // a four-character code
	width, height uint32
	// The camera takes seconds/pictures for each picture.
	seconds, pictures uint32
}

func (m mode) rate() float64   { return float64(m.pictures) / float64(m.seconds) }
func (m mode) aspect() float64 { return float64(m.width) / float64(m.height) }

// Options returns ffmpeg's options for the best mode of the device at path, or none if the device lists no mode.
func Options(path string, log *slog.Logger) []string {
	device, closeDevice, err := open(path)
	if err != nil {
		return nil // ffmpeg will say why.
	}
	defer closeDevice()
	options := device.options()
	log.Debug("chose the camera's mode", "options", options)
	return options
}

func (d device) options() []string {
	current := d.current()
	modes := slices.DeleteFunc(d.modes(), func(m mode) bool { return ffmpegFormats[m.format] == "" })
	if len(modes) == 0 {
		return nil
	}
	// Landmarks hold only while the view keeps its shape. After that come the rate, the size and the least work.
	rank := func(m mode) []float64 {
		otherShape := 0.0
		if math.Abs(m.aspect()/current.aspect()-1) > sameShape {
			otherShape = 1
		}
		return []float64{otherShape, -min(m.rate(), wantedRate), -float64(min(m.width, ampleWidth)), float64(m.width), m.rate()}
	}
	best := slices.MinFunc(modes, func(a, b mode) int {
		return cmp.Or(slices.Compare(rank(a), rank(b)), cmp.Compare(usbLoad(a), usbLoad(b)))
	})
	return []string{
		"-input_format", ffmpegFormats[best.format], "-video_size", fmt.Sprintf("%dx%d", best.width, best.height),
		"-framerate", fmt.Sprintf("%d/%d", best.pictures, best.seconds),
	}
}

// usbLoad is less for JPEG, which leaves room on the bus for an array.
func usbLoad(m mode) int {
	if ffmpegFormats[m.format] == "mjpeg" {
		return 0
	}
	return 1
}
