package mjpeg

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"talkerd/internal/input/media"
)

// largestJPEG, in bytes, is ample for a 4K picture.
const largestJPEG = 8 << 20

// JPEG's markers (ITU-T T.81, table B.1) are a code after the byte 0xff.
const (
	escape                   = 0xff
	startCode, endCode       = 0xd8, 0xd9
	firstSegment             = 0xc0 // From here on a marker has a length, unless it is a restart.
	firstRestart, endRestart = 0xd0, 0xd8

	imageStart = "\xff\xd8"
)

// nextJPEG returns the next picture in a stream, dated by when it began to arrive.
// It goes by JPEG's own markers and skips all between pictures, since cameras
// get MIME's boundaries, line ends and lengths wrong in many ways.
func nextJPEG(stream *bufio.Reader) (media.Frame, error) {
	var frame media.Frame
	for {
		data, err := stream.ReadSlice(escape)
		if frame.Data != nil {
			frame.Data = append(frame.Data, data...)
		}
		if len(frame.Data) > largestJPEG {
			return media.Frame{}, fmt.Errorf("a picture is larger than %d MiB; use the camera's smaller stream", largestJPEG>>20)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err == nil { // The escape goes back, to be read with its code.
			_ = stream.UnreadByte()
			data, err = stream.Peek(2)
		}
		if err != nil {
			return media.Frame{}, err
		}
		code := data[1]
		if frame.Data != nil && (code == endCode || code == startCode) { // Some cameras leave the end out.
			frame.Data = append(frame.Data, endCode)
			return frame, nil
		}
		_, _ = stream.Discard(1)
		switch {
		case code == startCode:
			frame = media.Frame{Data: []byte{escape}, Captured: time.Now()}
		case frame.Data == nil:
		case code >= firstSegment && code != escape && (code < firstRestart || code >= endRestart):
			if frame.Data, err = appendSegment(frame.Data, stream); err != nil {
				return media.Frame{}, err
			}
		}
	}
}

// appendSegment takes a segment whole, as one may hold a thumbnail with markers of its own.
func appendSegment(data []byte, stream *bufio.Reader) ([]byte, error) {
	head, err := stream.Peek(3) // the code and the length, which counts itself
	if err != nil {
		return nil, err
	}
	size := 1 + int(binary.BigEndian.Uint16(head[1:]))
	data = slices.Grow(data, size)[:len(data)+size]
	_, err = io.ReadFull(stream, data[len(data)-size:])
	return data, err
}
