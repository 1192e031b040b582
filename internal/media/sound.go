package media

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"

	"talkerd/internal/child"
	"talkerd/internal/pcm"
)

// Sound is a running decoder of sound, with every channel in the source's order.
type Sound struct {
	process *child.Process
	blocks  *pcm.Reader
}

// OpenSound decodes the file's first sound stream from media time 0. A late
// start and gaps in its timestamps are filled with silence, so that counting
// samples keeps time with the pictures.
func (f *File) OpenSound(ctx context.Context, log *slog.Logger) (*Sound, error) {
	if !f.HasSound {
		return nil, fmt.Errorf("%s has no sound; give a recording with a sound track", f.Path)
	}
	input := f.input()
	if f.format == "wav" {
		// The default of 4 kB a packet more than doubles the decoder's CPU time.
		input = append([]string{"-max_size", "262144"}, input...)
	}
	sound, err := openSound(ffmpeg(ctx, input, soundOutput(
		"-af", "asetpts="+f.fromOrigin()+",aresample=async=1:first_pts=0", "-flush_packets", "0")...), log)
	if err != nil {
		return nil, fmt.Errorf("%s: decoding the sound: %w", f.Path, err)
	}
	return sound, nil
}

func soundOutput(options ...string) []string {
	return append(options, "-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32le", "-f", "wav")
}

func openSound(cmd *exec.Cmd, log *slog.Logger) (*Sound, error) {
	process, err := start(cmd, log)
	if err != nil {
		return nil, err
	}
	blocks, err := readWAVHeader(process)
	if err != nil {
		defer process.Close()
		if err = process.Explain(err); errors.Is(err, io.EOF) {
			return nil, errors.New("it ended before any sound came")
		}
		return nil, err
	}
	return &Sound{process: process, blocks: blocks}, nil
}

// readWAVHeader reads up to the first sample of the WAV stream that ffmpeg writes.
func readWAVHeader(stream io.Reader) (*pcm.Reader, error) {
	type chunk struct {
		ID   [4]byte
		Size uint32
	}
	var header struct {
		RIFF          chunk
		WAVE          [4]byte
		Format        chunk
		Tag, Channels uint16
		Rate          uint32
	}
	if err := binary.Read(stream, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	const formatBytesRead = 8
	next := chunk{Size: header.Format.Size - formatBytesRead}
	for string(next.ID[:]) != "data" {
		if _, err := io.CopyN(io.Discard, stream, int64(next.Size+next.Size%2)); err != nil {
			return nil, err
		}
		if err := binary.Read(stream, binary.LittleEndian, &next); err != nil {
			return nil, err
		}
	}
	return pcm.NewReader(stream, int(header.Rate), int(header.Channels))
}

// Channels is how many channels the sound has.
func (s *Sound) Channels() int { return s.blocks.Channels() }

// Read fills block, which has Channels channels. It returns io.EOF when less
// than a block is left.
func (s *Sound) Read(block [][]float32) error {
	if err := s.blocks.Read(block); err != nil {
		return s.process.Explain(err)
	}
	return nil
}

// Close stops the decoder.
func (s *Sound) Close() { s.process.Close() }
