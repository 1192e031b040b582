package media

import (
	"context"
	"log/slog"

	"talkerd/internal/input/pcm"
	"talkerd/internal/input/source"
)

// OpenArray probes the file at path, and opens it as the sound of an array.
func OpenArray(ctx context.Context, path string, wanted source.Channels, log *slog.Logger) (*pcm.Stream, error) {
	file, err := Probe(ctx, path, log)
	if err != nil {
		return nil, err
	}
	return file.OpenArray(ctx, wanted, log)
}

// OpenArray is OpenSound, but refuses a file that lacks the array's channels.
func (f *File) OpenArray(ctx context.Context, wanted source.Channels, log *slog.Logger) (*pcm.Stream, error) {
	sound, err := f.OpenSound(ctx, log)
	if err != nil {
		return nil, err
	}
	if err := wanted.Check(f.Path, sound.Channels()); err != nil {
		sound.Close()
		return nil, err
	}
	return sound, nil
}
