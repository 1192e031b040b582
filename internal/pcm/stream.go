package pcm

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"talkerd/internal/child"
)

// Stream is the sound that a child process writes: a WAV header, then float32 samples without end.
type Stream struct {
	process *child.Process
	blocks  *Reader
}

// Open waits for the header. The process is closed with the stream, or at once on an error.
func Open(process *child.Process) (*Stream, error) {
	blocks, err := readHeader(process)
	if err != nil {
		defer process.Close()
		if err = process.Explain(err); errors.Is(err, io.EOF) {
			return nil, errors.New("it ended before any sound came")
		}
		return nil, err
	}
	return &Stream{process: process, blocks: blocks}, nil
}

// Channels is how many channels the sound has.
func (s *Stream) Channels() int { return s.blocks.channels }

// Delay puts so many seconds of silence before what is yet to be read.
func (s *Stream) Delay(seconds float64) {
	r := s.blocks
	frames := int64(math.Round(seconds * float64(r.rate)))
	r.stream = io.MultiReader(io.LimitReader(silence{}, 4*frames*int64(r.channels)), r.stream)
}

type silence struct{}

func (silence) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// Read fills block, which has Channels channels. It returns io.EOF when the
// process has succeeded and less than a block is left.
func (s *Stream) Read(block [][]float32) error {
	if err := s.blocks.Read(block); err != nil {
		return s.process.Explain(err)
	}
	return nil
}

// Close ends the process.
func (s *Stream) Close() { s.process.Close() }

type chunk struct {
	ID   [4]byte
	Size uint32
}

// header is how a WAV file starts.
type header struct {
	RIFF                 chunk
	WAVE                 [4]byte
	Format               chunk
	Tag, Channels        uint16
	Rate, BytesPerSecond uint32
	FrameBytes, Bits     uint16
}

const (
	formatBytes = 16 // of the format chunk that header covers
	floatTag    = 3
	endless     = 1<<32 - 1
)

// WriteHeader starts a stream that Open can read.
func WriteHeader(w io.Writer, rate, channels int) error {
	named := func(id string, size uint32) chunk { return chunk{[4]byte([]byte(id)), size} }
	return binary.Write(w, binary.LittleEndian, struct {
		Header header
		Data   chunk
	}{header{
		RIFF: named("RIFF", endless), WAVE: [4]byte([]byte("WAVE")), Format: named("fmt ", formatBytes),
		Tag: floatTag, Channels: uint16(channels), Rate: uint32(rate),
		BytesPerSecond: uint32(4 * channels * rate), FrameBytes: uint16(4 * channels), Bits: 32,
	}, named("data", endless)})
}

// readHeader reads up to the first sample.
func readHeader(stream io.Reader) (*Reader, error) {
	var h header
	if err := binary.Read(stream, binary.LittleEndian, &h); err != nil {
		return nil, err
	}
	next := chunk{Size: h.Format.Size - formatBytes}
	for string(next.ID[:]) != "data" {
		if _, err := io.CopyN(io.Discard, stream, int64(next.Size+next.Size%2)); err != nil {
			return nil, err
		}
		if err := binary.Read(stream, binary.LittleEndian, &next); err != nil {
			return nil, err
		}
	}
	return NewReader(stream, int(h.Rate), int(h.Channels))
}
