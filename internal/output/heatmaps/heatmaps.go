// Package heatmaps stores a recording's heatmaps in a zip archive: one grey PNG
// a frame, named for the frame's time in seconds, with its peak as white.
package heatmaps

import (
	"archive/zip"
	"fmt"
	"image"
	"image/png"
	"io"
	"time"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

// FileName is the archive's name in the folder that analyze writes.
const FileName = "heatmaps.zip"

func entryName(t float64) string { return fmt.Sprintf("%08.1f.png", t) }

// Grey returns a map as an image, with its peak as white.
func Grey(heat *picture.Map) *image.Gray {
	grey := image.NewGray(image.Rect(0, 0, heat.W, heat.H))
	if peak := vec.Max(heat.V); peak > 0 {
		for i, value := range heat.V {
			grey.Pix[i] = uint8(255*max(value, 0)/peak + 0.5)
		}
	}
	return grey
}

// Writer writes an archive.
type Writer struct {
	archive *zip.Writer
	encoder png.Encoder
}

// NewWriter starts an archive on w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{zip.NewWriter(w), png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &spare{}}}
}

// Add writes the heatmap of the frame that ends at t.
func (w *Writer) Add(t float64, heat *picture.Map) error {
	fixed := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) // so that every run gives the same bytes
	entry, err := w.archive.CreateHeader(&zip.FileHeader{Name: entryName(t), Modified: fixed})
	if err != nil {
		return err
	}
	return w.encoder.Encode(entry, Grey(heat))
}

// Close ends the archive. It does not close the underlying writer.
func (w *Writer) Close() error { return w.archive.Close() }

// spare keeps the encoder's buffers, which are far larger than a heatmap, from one to the next.
type spare struct{ buffer *png.EncoderBuffer }

func (s *spare) Get() *png.EncoderBuffer       { return s.buffer }
func (s *spare) Put(buffer *png.EncoderBuffer) { s.buffer = buffer }
