package pcm

import (
	"bytes"
	"math"
	"testing"
)

func FuzzAnyStreamGivesAnErrorOrFiniteSamples(f *testing.F) {
	for _, rate := range []int{4000, 16000} {
		var wav bytes.Buffer
		if err := WriteHeader(&wav, rate, 1); err != nil {
			f.Fatal(err)
		}
		f.Add(wav.Bytes(), []byte{0, 0, 0x80, 0x7f, 0, 0, 0, 0x3f})
	}
	f.Fuzz(func(t *testing.T, header, samples []byte) {
		blocks, err := readHeader(bytes.NewReader(append(header, bytes.Repeat(samples, 1000)...)))
		if err != nil {
			return
		}
		for block := NewBlock(blocks.channels); blocks.Read(block) == nil; {
			for _, sample := range block[0] {
				if math.IsNaN(float64(sample)) || math.IsInf(float64(sample), 0) {
					t.Fatalf("got %v", sample)
				}
			}
		}
	})
}
