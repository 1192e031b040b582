package webcam

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The numbers of the requests, and the constants, of linux/videodev2.h.
const (
	enumFormats, getFormat, enumSizes, enumIntervals = 2, 4, 74, 75

	videoCapture, discrete = 1, 1
)

// These are v4l2_fmtdesc, v4l2_format, v4l2_frmsizeenum and v4l2_frmivalenum.
type (
	formatEntry struct {
		index, buffer uint32
		_             [36]byte
		format        [4]byte
		_             [16]byte
	}
	currentFormat struct {
		buffer        uint32
		_             [0]uintptr
		width, height uint32
		_             [192]byte
	}
	sizeEntry struct {
		index               uint32
		format              [4]byte
		kind, width, height uint32
		_                   [24]byte
	}
	intervalEntry struct {
		index                               uint32
		format                              [4]byte
		width, height, _, seconds, pictures uint32 // Of a range, this is the shortest interval.
		_                                   [24]byte
	}
)

// device makes a request of a driver, and reports whether that succeeded.
type device func(request uintptr, argument unsafe.Pointer) bool

func open(path string) (d device, closeDevice func(), err error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	return func(request uintptr, argument unsafe.Pointer) bool {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
		return errno == 0
	}, func() { unix.Close(fd) }, err
}

// ask makes the request _IOWR('V', number, T).
func ask[T any](d device, number uintptr, argument *T) bool {
	return d(3<<30|unsafe.Sizeof(*argument)<<16|'V'<<8|number, unsafe.Pointer(argument))
}

// current returns the size at which the camera would open.
func (d device) current() mode {
	f := currentFormat{buffer: videoCapture}
	ask(d, getFormat, &f)
	return mode{width: f.width, height: f.height}
}

// modes lists the camera's fixed sizes, at each of their rates.
func (d device) modes() (all []mode) {
	for f := (formatEntry{buffer: videoCapture}); ask(d, enumFormats, &f); f.index++ {
		for s := (sizeEntry{format: f.format}); ask(d, enumSizes, &s) && s.kind == discrete; s.index++ {
			for i := (intervalEntry{format: f.format, width: s.width, height: s.height}); ask(d, enumIntervals, &i); i.index++ {
				all = append(all, mode{string(f.format[:]), s.width, s.height, i.seconds, i.pictures})
			}
		}
	}
	return all
}
