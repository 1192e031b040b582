package heatmaps

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"

	"talkerd/picture"
)

// maxEntryBytes is more than any heatmap takes, even uncompressed.
const maxEntryBytes = 2 * picture.Width * picture.Height

// Reader reads an archive.
type Reader struct {
	path    string
	archive *zip.ReadCloser
}

// Open opens the archive at path.
func Open(path string) (*Reader, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; write it again with talkerd analyze --heatmaps", path, err)
	}
	return &Reader{path, archive}, nil
}

// At returns the heatmap of the frame that ends at t, or nil if it has none.
func (r *Reader) At(t float64) (*picture.Map, error) {
	grey, err := r.decode(entryName(t))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w; write it again with talkerd analyze --heatmaps", r.path, entryName(t), err)
	}
	heat := picture.NewMap(grey.Rect.Dx(), grey.Rect.Dy())
	for i, level := range grey.Pix {
		heat.V[i] = float32(level)
	}
	return heat, nil
}

func (r *Reader) decode(name string) (*image.Gray, error) {
	entry, err := r.archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	data, err := io.ReadAll(io.LimitReader(entry, maxEntryBytes))
	if err != nil {
		return nil, err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && (size.Width > picture.Width || size.Height > picture.Height) {
		return nil, fmt.Errorf("it is larger than %d by %d", picture.Width, picture.Height)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	grey, ok := decoded.(*image.Gray)
	if !ok {
		return nil, errors.New("it is not 8-bit grey")
	}
	return grey, nil
}

// Close closes the archive.
func (r *Reader) Close() error { return r.archive.Close() }
