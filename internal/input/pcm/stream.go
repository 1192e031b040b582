package pcm

import (
	"errors"
	"io"
	"math"
	"os"

	"talkerd/internal/input/child"
)

// Stream is the sound of a WAV file, or of a child process that writes one without end.
type Stream struct {
	origin origin
	blocks *Reader
}

// origin is where a Stream's bytes come from.
type origin interface {
	// Explain turns an error in reading into its reason, which is io.EOF at a proper end.
	Explain(readErr error) error
	Close()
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
	return &Stream{origin: process, blocks: blocks}, nil
}

// OpenFile opens a WAV file of 16-bit or float samples. It refuses every other file, which a decoder may still read.
func OpenFile(path string) (*Stream, error) {
	extent, err := MeasureWAV(path)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	blocks, err := readHeader(f)
	if err != nil {
		f.Close()
		return nil, err
	}
	blocks.stream = io.LimitReader(f, extent.Bytes)
	return &Stream{origin: file{f}, blocks: blocks}, nil
}

type file struct{ file *os.File }

func (f file) Close() { f.file.Close() }

func (file) Explain(readErr error) error {
	if errors.Is(readErr, io.ErrUnexpectedEOF) {
		return io.EOF
	}
	return readErr
}

// Channels is how many channels the sound has.
func (s *Stream) Channels() int { return s.blocks.channels }

// Delay puts so many seconds of silence before what is yet to be read.
func (s *Stream) Delay(seconds float64) {
	r := s.blocks
	frames := int64(math.Round(seconds * float64(r.rate)))
	r.stream = io.MultiReader(io.LimitReader(silence{}, frames*int64(r.frameBytes())), r.stream)
}

type silence struct{}

func (silence) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// Read fills block, which has Channels channels. It returns io.EOF when less
// than a block is left, unless the process failed.
func (s *Stream) Read(block [][]float32) error {
	if err := s.blocks.Read(block); err != nil {
		return s.origin.Explain(err)
	}
	return nil
}

// Close ends the process, or closes the file.
func (s *Stream) Close() { s.origin.Close() }
