package pcm

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
)

// openSizes are what sox, arecord, ffmpeg and others put in a header when they cannot know the size, rounded down to 64 KiB.
var openSizes = []int64{0x7fff0000, 0x80000000, 0xffff0000}

// Extent is how much sound a WAV file holds, which its header often gets wrong.
type Extent struct {
	// Bytes is the size of the samples, and Understated whether the header says less.
	Bytes       int64
	Understated bool
	// Seconds is how long the file should be: longer than its samples if it was cut off.
	Seconds float64
}

// MeasureWAV finds the samples of a WAV file. They run to its end, unless the
// header's size leads to the start of another chunk: that size wraps round
// at 4 GiB, and a recorder that is stopped abruptly leaves an old one.
func MeasureWAV(path string) (Extent, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Extent{}, cmp.Or(err, errNotPlain)
	}
	file, err := os.Open(path)
	if err != nil {
		return Extent{}, err
	}
	defer file.Close()
	return measure(file, info.Size())
}

func measure(file io.ReaderAt, size int64) (Extent, error) {
	const riffBytes, chunkBytes, rateOffset, wrap = 12, 8, 8, 1 << 32
	var riff [riffBytes]byte
	if _, err := file.ReadAt(riff[:], 0); err != nil || string(riff[:4])+string(riff[8:]) != "RIFFWAVE" {
		return Extent{}, errNotPlain
	}
	var next chunk
	var bytesPerSecond uint32
	start := int64(riffBytes)
	for ; string(next.ID[:]) != "data"; start += chunkBytes {
		start += int64(next.Size) + int64(next.Size%2)
		err := readAt(file, start, &next)
		if string(next.ID[:]) == "fmt " {
			err = errors.Join(err, readAt(file, start+chunkBytes+rateOffset, &bytesPerSecond))
		}
		if err != nil || !chunkName.Match(next.ID[:]) {
			return Extent{}, errNotPlain
		}
	}
	if bytesPerSecond == 0 {
		return Extent{}, errNotPlain
	}

	stated, held := int64(next.Size), size-start
	e, whole := Extent{Bytes: held}, held
	if end := stated + (held-stated)/wrap*wrap; stated <= held && startsChunk(file, start+end+end%2, size) {
		e.Bytes, whole = end, end
		if readAt(file, start+end+end%2, &next) == nil && string(next.ID[:]) == "RIFF" { // Another recording was joined on.
			whole = held
		}
	} else if stated > held && !slices.Contains(openSizes, stated&^0xffff) {
		whole = stated
	}
	e.Understated, e.Seconds = e.Bytes > stated, float64(whole)/float64(bytesPerSecond)
	return e, nil
}

var (
	chunkName = regexp.MustCompile(`^\w[\w ]{3}$`)
	// id3Tag matches the tags that some programs append with no chunk round them.
	id3Tag = regexp.MustCompile(`^(ID3[\x02-\x04]|TAG)`)
)

// startsChunk reports whether a chunk that fits in the file, or a tag, starts at offset.
func startsChunk(file io.ReaderAt, offset, size int64) bool {
	var next chunk
	return readAt(file, offset, &next) == nil && (chunkName.Match(next.ID[:]) && offset+int64(next.Size) <= size || id3Tag.Match(next.ID[:]))
}

func readAt(file io.ReaderAt, offset int64, into any) error {
	return binary.Read(io.NewSectionReader(file, offset, int64(binary.Size(into))), binary.LittleEndian, into)
}
