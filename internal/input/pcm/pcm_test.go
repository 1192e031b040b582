package pcm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"talkerd/internal/dsp/spectrum"
)

// convert reads as many blocks as a signal, given by channel and second, fills.
func convert(t *testing.T, rate, channels int, seconds float64, signal func(channel int, at float64) float64) [][]float32 {
	t.Helper()
	var stream bytes.Buffer
	if err := WriteHeader(&stream, rate, channels); err != nil {
		t.Fatal(err)
	}
	for i := range int(seconds * float64(rate)) {
		for c := range channels {
			stream.Write(Bytes([]float32{float32(signal(c, float64(i)/float64(rate)))}))
		}
	}
	reader, err := readHeader(&stream)
	if err != nil {
		t.Fatal(err)
	}
	out, block := make([][]float32, channels), NewBlock(channels)
	for {
		if err := reader.Read(block); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return out
		}
		for c := range out {
			out[c] = append(out[c], block[c]...)
		}
	}
}

// tone returns the amplitude of a sine in all but the first block, and by how many seconds it lags.
func tone(samples []float32, hertz float64) (amplitude, lag float64) {
	var along, across float64
	for i := spectrum.BlockSize; i < len(samples); i++ {
		sin, cos := math.Sincos(2 * math.Pi * hertz * float64(i) / spectrum.Rate)
		along, across = along+float64(samples[i])*sin, across-float64(samples[i])*cos
	}
	return 2 * math.Hypot(along, across) / float64(len(samples)-spectrum.BlockSize), math.Atan2(across, along) / (2 * math.Pi * hertz)
}

func TestEveryRateKeepsLengthLevelAndTheDelayBetweenChannels(t *testing.T) {
	const hertz, delay = 3000, 37e-6
	for _, rate := range []int{8000, 11025, 16000, 22050, 44100, 48000, 96000} {
		out := convert(t, rate, 2, 1, func(c int, at float64) float64 { return math.Sin(2 * math.Pi * hertz * (at - float64(c)*delay)) })
		amplitude, first := tone(out[0], hertz)
		_, second := tone(out[1], hertz)
		if got := math.Remainder(second-first, 1.0/hertz); len(out[0]) != spectrum.Rate || math.Abs(amplitude-1) > 0.002 || math.Abs(got-delay) > 1e-8 {
			t.Errorf("a second at %d Hz gave %d samples of amplitude %.4f, %.3f µs apart", rate, len(out[0]), amplitude, got*1e6)
		}
	}
}

func TestSoundAbove8kHzDoesNotFoldBack(t *testing.T) {
	for _, rate := range []int{44100, 48000, 96000} {
		for _, hertz := range []float64{9000, 12000, 15000} {
			out := convert(t, rate, 1, 0.3, func(_ int, at float64) float64 { return math.Sin(2 * math.Pi * hertz * at) })
			if alias, _ := tone(out[0], spectrum.Rate-hertz); 20*math.Log10(alias) > -72 {
				t.Errorf("%g Hz sampled at %d Hz comes back at %.0f dB", hertz, rate, 20*math.Log10(alias))
			}
		}
	}
}

func TestSamplesThatAreNoNumbersBecomeSilence(t *testing.T) {
	values := []float64{math.NaN(), math.Inf(-1), 1e30, 0.5}
	out := convert(t, spectrum.Rate, len(values), 0.1, func(c int, _ float64) float64 { return values[c] })
	if got := []float32{out[0][9], out[1][9], out[2][9], out[3][9]}; !slices.Equal(got, []float32{0, 0, 0, 0.5}) {
		t.Errorf("%v became %v", values, got)
	}
	if mixed := new(Mixer).Mix(out); len(mixed) != 1 || mixed[0][9] != 0.125 {
		t.Errorf("their mean is %v", mixed[0][9])
	}
}

func TestAbsurdFormatsAreRefused(t *testing.T) {
	for _, format := range [][2]int{{0, 2}, {1 << 30, 2}, {48000, 0}, {48000, 1000}} {
		if _, err := NewReader(nil, format[0], format[1]); err == nil {
			t.Errorf("%d Hz with %d channels was taken", format[0], format[1])
		}
	}
}

// One operation is 0.1 s of eight channels.
func BenchmarkRead(b *testing.B) {
	for _, rate := range []int{16000, 44100, 48000} {
		b.Run(fmt.Sprint(rate), func(b *testing.B) {
			reader, _ := NewReader(silence{}, rate, 8)
			block := NewBlock(8)
			for b.Loop() {
				_ = reader.Read(block)
			}
		})
	}
}
