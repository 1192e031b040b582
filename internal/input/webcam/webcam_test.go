//go:build amd64 || arm64

package webcam

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

type size struct {
	width, height uint32
	rates         []uint32
}

// driver answers as the kernel does, by the request codes and byte offsets of linux/videodev2.h. It opens at the first size of YUYV.
func driver(formats map[string][]size) device {
	names := []string{"YUYV", "MJPG"}[:len(formats)]
	return func(request uintptr, argument unsafe.Pointer) bool {
		memory := unsafe.Slice((*byte)(argument), request>>16&0x3fff)
		word := func(offset int) uint32 { return binary.NativeEndian.Uint32(memory[offset:]) }
		put := func(offset int, words ...uint32) bool {
			_, err := binary.Encode(memory[offset:], binary.NativeEndian, words)
			return err == nil
		}
		index, sizes := int(word(0)), formats[string(memory[4:8])]
		switch request {
		case 0xc0405602: // VIDIOC_ENUM_FMT
			return index < len(names) && copy(memory[44:], names[index]) == 4
		case 0xc0d05604: // VIDIOC_G_FMT
			return put(8, formats["YUYV"][0].width, formats["YUYV"][0].height)
		case 0xc02c564a: // VIDIOC_ENUM_FRAMESIZES
			return index < len(sizes) && put(8, 1, sizes[index].width, sizes[index].height)
		case 0xc034564b: // VIDIOC_ENUM_FRAMEINTERVALS
			rates := sizes[slices.IndexFunc(sizes, func(s size) bool { return s.width == word(8) && s.height == word(12) })].rates
			return index < len(rates) && put(16, 1, 1, rates[index])
		}
		return false
	}
}

func TestAWebcamGivesTenPicturesASecondOfTheSameView(t *testing.T) {
	slow, fast := []uint32{5}, []uint32{30, 15, 5}
	for want, formats := range map[string]map[string][]size{
		"mjpeg -video_size 1280x720 -framerate 15/1":   {"YUYV": {{1920, 1080, slow}, {640, 480, fast}}, "MJPG": {{1920, 1080, fast}, {1280, 720, fast}}},
		"yuyv422 -video_size 640x360 -framerate 15/1":  {"YUYV": {{1920, 1080, slow}, {640, 480, fast}, {640, 360, fast}, {320, 180, fast}}},
		"mjpeg -video_size 640x480 -framerate 15/1":    {"YUYV": {{640, 480, fast}}, "MJPG": {{640, 360, fast}, {640, 480, fast}}},
		"yuyv422 -video_size 1920x1080 -framerate 5/1": {"YUYV": {{1920, 1080, slow}}},
	} {
		if got := strings.Join(driver(formats).options(), " "); got != "-input_format "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
