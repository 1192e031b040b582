package rtsp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/pion/rtp"

	"talkerd/internal/input/media"
)

// video is a camera's video track, and all that depends on its codec.
type video struct {
	media  *description.Media
	format format.Format
	codec  media.Codec

	// unpack returns the NAL units of an access unit once it is whole, and until then incomplete.
	unpack     func(*rtp.Packet) ([][]byte, error)
	incomplete error
	isKeyframe func(units [][]byte) bool
	// parameters are the latest parameter sets, at first those of the session's description.
	parameters [][]byte
	// parameterSlot is a NAL unit's index in parameters, or out of range if it is none of them.
	parameterSlot func(header byte) int
}

func findVideo(session *description.Session) (*video, error) {
	var avc *format.H264
	if track := session.FindFormat(&avc); track != nil {
		decoder, err := avc.CreateDecoder()
		return &video{
			media: track, format: avc, codec: media.H264,
			unpack: decoder.Decode, incomplete: rtph264.ErrMorePacketsNeeded, isKeyframe: isH264Keyframe,
			parameters:    [][]byte{avc.SPS, avc.PPS},
			parameterSlot: func(header byte) int { return int(header&0x1f) - int(h264.NALUTypeSPS) },
		}, err
	}
	var hevc *format.H265
	if track := session.FindFormat(&hevc); track != nil {
		decoder, err := hevc.CreateDecoder()
		return &video{
			media: track, format: hevc, codec: media.H265,
			unpack: decoder.Decode, incomplete: rtph265.ErrMorePacketsNeeded, isKeyframe: h265.IsRandomAccess,
			parameters:    [][]byte{hevc.VPS, hevc.SPS, hevc.PPS},
			parameterSlot: func(header byte) int { return int(header>>1&0x3f) - int(h265.NALUType_VPS_NUT) },
		}, err
	}

	var offered []string
	for _, track := range session.Medias {
		for _, f := range track.Formats {
			offered = append(offered, strings.TrimPrefix(fmt.Sprintf("%T", f), "*format."))
		}
	}
	if len(offered) == 0 {
		return nil, errors.New("the stream is empty; check the path in camera.source")
	}
	return nil, fmt.Errorf("the stream has only %s; set the camera to H.264 or H.265", strings.Join(offered, " and "))
}

// isH264Keyframe accepts an IDR picture, and a picture that repeats the
// sequence parameters: that is how cameras that never send an IDR mark where to join.
func isH264Keyframe(units [][]byte) bool {
	var parameters, slice bool
	for _, unit := range units {
		kind := h264.NALUType(unit[0] & 0x1f)
		parameters = parameters || kind == h264.NALUTypeSPS
		slice = slice || kind == h264.NALUTypeNonIDR
	}
	return parameters && slice || h264.IsRandomAccess(units)
}
