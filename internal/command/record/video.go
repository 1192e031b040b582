package record

import (
	"fmt"
	"slices"
	"time"

	"talkerd/internal/input/media"
	"talkerd/internal/input/source"
	"talkerd/picture"
)

// leeway is how far a picture may lie from its frame's time. It is over half a
// frame, so that jitter does not drop and repeat the pictures of a steady camera.
const leeway = source.BlockTime * 3 / 4

// videoFile is a film with one frame for each block of sound.
type videoFile struct {
	path    string
	encoder *media.Encoder // nil before the first picture
	last    []byte
	frames  int
}

// add places a picture at a media time. The one before it stands until then, and the first also stands from the start.
func (v *videoFile) add(pic *picture.Picture, at time.Duration) error {
	planes := slices.Concat(pic.Image.Y, pic.Image.Cb, pic.Image.Cr)
	if v.encoder == nil {
		v.last, v.encoder = planes, media.NewEncoder(v.path, fmt.Sprintf(
			"-f rawvideo -pix_fmt yuv420p -color_range pc -s %dx%d -r 10 -i - -aspect %f -c:v libx264 -preset veryfast -crf 16 -threads 1",
			picture.Width, picture.Height, pic.Aspect))
	}
	for due := time.Duration(v.frames) * source.BlockTime; due < at+leeway; due += source.BlockTime {
		placed := due >= at-leeway
		if placed {
			v.last = planes
		}
		if err := v.encoder.Write(v.last); err != nil {
			return err
		}
		if v.frames++; placed {
			break
		}
	}
	return nil
}

func (v *videoFile) close() error {
	if v.encoder == nil {
		return nil
	}
	return v.encoder.Close()
}
