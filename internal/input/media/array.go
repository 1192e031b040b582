package media

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"talkerd/internal/input/source"
)

const mostVorbisChannels = 8

// vorbisOrder says, by the number of channels, which stored channel ffmpeg
// gives in each place, since it takes them for surround sound (Vorbis I, section 4.3.9).
var vorbisOrder = map[int][]int{
	3: {0, 2, 1}, 5: {0, 2, 1, 3, 4}, 6: {0, 2, 1, 5, 3, 4}, 7: {0, 2, 1, 6, 5, 3, 4}, 8: {0, 2, 1, 7, 5, 6, 3, 4},
}

// OpenArray probes the file at path, and opens it as the sound of an array.
func OpenArray(ctx context.Context, path string, wanted source.Channels, log *slog.Logger) (*Sound, error) {
	file, err := Probe(ctx, path, log)
	if err != nil {
		return nil, err
	}
	return file.OpenArray(ctx, wanted, log)
}

// OpenArray decodes as many tracks as hold the array's channels, in the order in which those were recorded.
func (f *File) OpenArray(ctx context.Context, wanted source.Channels, log *slog.Logger) (*Sound, error) {
	if !f.HasSound {
		return nil, f.errNoSound()
	}
	s := &Sound{file: f}
	for i, track := range f.tracks {
		if s.channels >= wanted.Highest {
			cause := fmt.Sprintf("the room file uses no channel after %d, and channels count on from track to track", wanted.Highest)
			s.skipped = append(s.skipped, f.Unread(f.trackName(i), 0, f.Duration, cause))
			continue
		}
		err := s.add(ctx, i, log)
		if err == nil && wanted.Highest > 1 {
			s.tracks[i].order, err = track.order(f.Path, s.tracks[i].Channels())
		}
		if err != nil {
			s.Close()
			return nil, err
		}
	}
	if err := wanted.Check(f.Path, s.channels); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// order returns where a track's decoded channels belong, or nil if they are in their places.
// Some programs reorder channels as they write Vorbis, which decoding undoes, and some do not.
func (t track) order(path string, channels int) ([]int, error) {
	switch order := vorbisOrder[channels]; {
	case t.codec != "vorbis" || order == nil || strings.HasPrefix(t.encoder, "Lavc"):
		return nil, nil
	case strings.Contains(t.comment, "SoX"):
		return order, nil
	default:
		return nil, fmt.Errorf("%s: the order of its %d Vorbis channels is ambiguous, since some programs store them as surround sound and some as they come; "+
			"convert it to FLAC or WAV with the program that wrote it (sox keeps the stored order, and ffmpeg takes it for surround)", path, channels)
	}
}
