// Package models gets the published speaker model from its makers, and finds the model that a room uses.
package models

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/nlpodyssey/gopickle/pytorch"
	"github.com/nlpodyssey/gopickle/types"

	"talkerd/internal/speech/campplus"
	"talkerd/internal/speech/embedding"
)

// File is a published file of weights.
type File struct {
	URL, Name, SHA256 string
	Size              int64
}

// Published is CAM++ as 3D-Speaker trained it on Chinese and English, under the Apache License 2.0.
var Published = File{
	URL:  "https://www.modelscope.cn/models/iic/speech_campplus_sv_zh_en_16k-common_advanced/resolve/master/campplus_cn_en_common.pt",
	Name: "campplus_cn_en_common.pt", Size: 28044640,
	SHA256: "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199",
}

// Load returns the published model if folder has it, and otherwise the built-in one. folder may be empty.
func Load(folder string) (embedding.Model, error) {
	path := filepath.Join(folder, Published.Name)
	err := Published.verify(path)
	if folder == "" || errors.Is(err, fs.ErrNotExist) {
		return embedding.Builtin(), nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run `talkerd models fetch` again, or delete the file to use the built-in model", err)
	}
	// The checksum has fixed the file's contents, and so the types in it.
	saved, err := pytorch.Load(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	tensors := map[string][]float32{}
	for _, entry := range *saved.(*types.Dict) {
		if storage, ok := entry.Value.(*pytorch.Tensor).Source.(*pytorch.FloatStorage); ok {
			tensors[entry.Key.(string)] = storage.Data
		}
	}
	return campplus.New(tensors), nil
}

func (f File) verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return f.copy(io.Discard, file, path)
}

// copy fails unless src, which is called name, holds the file.
func (f File) copy(dst io.Writer, src io.Reader, name string) error {
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(dst, hash), io.LimitReader(src, f.Size+1)); err != nil {
		return fmt.Errorf("copying %s: %w", name, err)
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != f.SHA256 {
		return fmt.Errorf("%s is not the published model: its SHA-256 is %s, not %s", name, sum, f.SHA256)
	}
	return nil
}

// Fetch downloads the file into folder, unless it is there already, and returns its path. The bytes go to progress too.
// The file gets its name only once it is whole, so a daemon never finds part of one.
func (f File) Fetch(ctx context.Context, folder string, progress io.Writer) (string, error) {
	path := filepath.Join(folder, f.Name)
	if f.verify(path) == nil {
		return path, nil
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	partial, err := os.CreateTemp(folder, ".fetch-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(f.download(ctx, io.MultiWriter(partial, progress)), partial.Chmod(0o644), partial.Sync(), partial.Close()); err != nil {
		return "", err
	}
	return path, os.Rename(partial.Name(), path)
}

func (f File) download(ctx context.Context, dst io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", f.URL, response.Status)
	}
	return f.copy(dst, response.Body, f.URL)
}
