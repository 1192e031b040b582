package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"talkerd/internal/input/media"
	"talkerd/internal/input/pcm"
)

// Clips returns the sound of each file in a folder of speech, or none if dir is empty.
func Clips(ctx context.Context, dir string) ([][]float32, error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var clips [][]float32
	for _, entry := range entries {
		if extension := strings.ToLower(filepath.Ext(entry.Name())); extension == ".flac" || extension == ".wav" {
			clip, err := decode(ctx, filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			clips = append(clips, clip)
		}
	}
	if len(clips) == 0 {
		return nil, fmt.Errorf("%s holds no .flac or .wav file; name a folder that does, or leave out --speech", dir)
	}
	return clips, nil
}

// decode returns a file's first channel.
func decode(ctx context.Context, path string) ([]float32, error) {
	file, err := media.Probe(ctx, path, slog.Default())
	if err != nil {
		return nil, err
	}
	sound, err := file.OpenSound(ctx, slog.Default())
	if err != nil {
		return nil, err
	}
	defer sound.Close()
	block := pcm.NewBlock(sound.Channels())
	var clip []float32
	for {
		if err := sound.Read(block); errors.Is(err, io.EOF) {
			return clip, nil
		} else if err != nil {
			return nil, err
		}
		clip = append(clip, block[0]...)
	}
}
