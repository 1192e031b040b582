// Package pcm turns a stream of interleaved samples, at any rate, into the
// pipeline's blocks: a tenth of a second at 16 kHz, channel by channel.
package pcm

import (
	"fmt"
	"io"
	"unsafe"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
)

// The sample rates, in Hz, and the channel count that a stream may have.
const (
	MinRate     = 4000
	MaxRate     = 384000
	MaxChannels = 256
)

// maxSample is far above any real sample, even in a file that keeps floats on
// the scale of 24-bit integers, and its power still fits a float32.
const maxSample = 1 << 24

// Reader cuts a stream into blocks.
type Reader struct {
	stream         io.Reader
	rate, channels int
	interleaved    []float32
	integers       []int16 // nil unless the stream has 16-bit samples

	resampler *resampler  // nil at 16 kHz
	planar    [][]float32 // the resampler's input
	fresh     [][]float32 // the part of planar after the history
}

// NewReader reads float32 samples in this machine's byte order from stream.
func NewReader(stream io.Reader, rate, channels int) (*Reader, error) {
	if rate < MinRate || rate > MaxRate {
		return nil, fmt.Errorf("the sample rate is %d Hz; use one from %d to %d", rate, MinRate, MaxRate)
	}
	if channels < 1 || channels > MaxChannels {
		return nil, fmt.Errorf("the sound has %d channels; use from 1 to %d", channels, MaxChannels)
	}
	longest := rate*spectrum.BlockSize/spectrum.Rate + 1
	r := &Reader{stream: stream, rate: rate, channels: channels, interleaved: make([]float32, longest*channels)}
	if rate != spectrum.Rate {
		r.resampler = newResampler(rate)
		for range channels {
			samples := make([]float32, r.resampler.history()+longest)
			r.planar, r.fresh = append(r.planar, samples), append(r.fresh, samples[r.resampler.history():])
		}
	}
	return r, nil
}

// NewBlock allocates a block.
func NewBlock(channels int) [][]float32 {
	samples := make([]float32, channels*spectrum.BlockSize)
	block := make([][]float32, channels)
	for c := range block {
		block[c] = samples[c*spectrum.BlockSize:][:spectrum.BlockSize:spectrum.BlockSize]
	}
	return block
}

// Read fills block, which has the stream's channels, and allocates nothing. A
// stream that ends within a block gives io.ErrUnexpectedEOF.
func (r *Reader) Read(block [][]float32) error {
	if r.resampler == nil {
		return r.readPlanar(block, spectrum.BlockSize)
	}
	if err := r.readPlanar(r.fresh, r.resampler.needs()); err != nil {
		return err
	}
	r.resampler.block(block, r.planar)
	return nil
}

func (r *Reader) readPlanar(dst [][]float32, frames int) error {
	samples := r.interleaved[:frames*r.channels]
	if r.integers != nil {
		if _, err := io.ReadFull(r.stream, Bytes(r.integers[:len(samples)])); err != nil {
			return err
		}
		vec.FromInt16(samples, r.integers, 1.0/(1<<15))
	} else {
		if _, err := io.ReadFull(r.stream, Bytes(samples)); err != nil {
			return err
		}
		silenceNonsense(samples)
	}
	vec.Deinterleave(dst, samples)
	return nil
}

// frameBytes is the size in the stream of one sample of every channel.
func (r *Reader) frameBytes() int {
	if r.integers != nil {
		return 2 * r.channels
	}
	return 4 * r.channels
}

// silenceNonsense zeroes NaN, infinite and absurd samples, one of which would
// poison every running average downstream.
func silenceNonsense(samples []float32) {
	if vec.Dot(samples, samples) <= maxSample*maxSample {
		return
	}
	for i, s := range samples {
		if sane := s >= -maxSample && s <= maxSample; !sane {
			samples[i] = 0
		}
	}
}

// Bytes is the memory of samples, as a Reader's stream carries it.
func Bytes[S float32 | int16](samples []S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(samples))), len(samples)*int(unsafe.Sizeof(S(0))))
}
