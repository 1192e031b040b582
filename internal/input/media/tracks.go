package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
)

// mostTracks is how many sound tracks are decoded at once, each by a process of its own.
const mostTracks = 64

// Sound is a file's sound tracks side by side, from media time 0: the first
// track's channels, then the second's. A late start, an early end and gaps in
// the timestamps are filled with silence, so that counting samples keeps time with the pictures.
type Sound struct {
	file     *File
	tracks   []*openTrack
	channels int
	skipped  []Unread
	brokeOff atomic.Bool // a demuxer met the end of the file too soon
}

// openTrack is one track being read.
type openTrack struct {
	*pcm.Stream
	name   string
	order  []int // where each decoded channel belongs, or nil for where it is
	blocks int
	end    error        // nil until it has ended
	gaps   atomic.Int64 // their total time.Duration
}

// OpenSound decodes all of the file's sound, except a track that ffmpeg cannot.
func (f *File) OpenSound(ctx context.Context, log *slog.Logger) (*Sound, error) {
	if !f.HasSound {
		return nil, f.errNoSound()
	}
	s := &Sound{file: f}
	var failure error
	for i := range f.tracks {
		if err := s.add(ctx, i, log); err != nil {
			failure = cmp.Or(failure, err)
			s.skipped = append(s.skipped, f.Unread(f.trackName(i), 0, f.Duration, errors.Unwrap(err).Error()))
		}
	}
	if s.tracks == nil {
		return nil, failure
	}
	return s, nil
}

func (f *File) errNoSound() error {
	return fmt.Errorf("%s has no sound; give a recording with a sound track", f.Path)
}

func (f *File) trackName(i int) string {
	if len(f.tracks) == 1 {
		return "sound"
	}
	return "sound track " + strconv.Itoa(i+1)
}

func (s *Sound) add(ctx context.Context, i int, log *slog.Logger) (err error) {
	f := s.file
	t := &openTrack{name: f.trackName(i)}
	switch {
	case i >= mostTracks:
		err = fmt.Errorf("only %d tracks are read", mostTracks)
	case f.plain:
		t.Stream, err = pcm.OpenFile(f.Path)
	default:
		filters := "asetpts=" + f.fromOrigin() + "," + printGaps + ",aresample=async=1"
		cmd := ffmpeg(ctx, f.input(), soundOutput(i, "-af", filters, "-flush_packets", "0")...)
		if t.Stream, err = openSound(cmd, log, func(gap time.Duration) { t.gaps.Add(int64(gap)) }, s.noteEnd); err == nil {
			t.Delay(f.tracks[i].start - f.origin) // ffmpeg could pad the start itself, but would do so again at each change of format.
		}
	}
	if err != nil {
		return fmt.Errorf("%s: decoding the %s: %w", f.Path, t.name, err)
	}
	s.tracks, s.channels = append(s.tracks, t), s.channels+t.Channels()
	return nil
}

func (s *Sound) noteEnd(line string) bool {
	if strings.Contains(line, "File ended prematurely") || strings.Contains(line, "partial file") {
		s.brokeOff.Store(true)
	}
	return false
}

// Channels is how many channels the sound has.
func (s *Sound) Channels() int { return s.channels }

// Read fills block, which has Channels channels. When no track has a whole block left, it returns io.EOF, or why one broke off.
func (s *Sound) Read(block [][]float32) error {
	var failure error
	ended := 0
	for _, t := range s.tracks {
		if t.read(block[:t.Channels()]); t.end != nil {
			if ended++; !errors.Is(t.end, io.EOF) {
				failure = t.end
			}
		}
		block = block[t.Channels():]
	}
	if ended < len(s.tracks) {
		return nil
	}
	return cmp.Or(failure, io.EOF)
}

func (t *openTrack) read(block [][]float32) {
	if t.order != nil {
		var placed [mostVorbisChannels][]float32
		for decoded, stored := range t.order {
			placed[decoded] = block[stored]
		}
		block = placed[:len(t.order)]
	}
	if t.end == nil {
		t.end = t.Read(block)
	}
	if t.end == nil {
		t.blocks++
		return
	}
	for _, channel := range block {
		clear(channel)
	}
}

// Unread says what was not read, once Read has failed.
func (s *Sound) Unread() []Unread {
	f, unread, longest := s.file, s.skipped, 0.0
	for _, t := range s.tracks {
		read, gaps := float64(t.blocks)*source.BlockTime.Seconds(), time.Duration(t.gaps.Load()).Seconds()
		switch longest = max(longest, read); {
		case !errors.Is(t.end, io.EOF):
			return append(unread, f.Unread(t.name, read, f.Duration, fmt.Sprint("the decoder failed: ", t.end)))
		case gaps > Slack:
			unread = append(unread, f.Unread(t.name, read-gaps, read, "the rest is damaged or missing along the way, and counts as silence"))
		}
	}
	switch {
	case !f.guessed && f.Duration-longest > Slack:
		unread = append(unread, f.Unread("sound", longest, f.Duration, "the file is cut short or damaged, or its sound ends early"))
	case f.cut || s.brokeOff.Load():
		unread = append(unread, f.Unread("sound", longest, longest, "the file is cut short, and does not say how long it was"))
	}
	return unread
}

// Close ends the decoders.
func (s *Sound) Close() {
	for _, t := range s.tracks {
		t.Close()
	}
}
