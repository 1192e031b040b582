package media

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"talkerd/internal/input/child"
)

// Encoder is an ffmpeg that writes a file. It starts with the first Write, and runs until Close.
type Encoder struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	stderr strings.Builder
	err    error
}

// NewEncoder returns an Encoder with the given options of ffmpeg, which name its standard input as "-i -".
func NewEncoder(path, options string) *Encoder {
	e := &Encoder{cmd: child.Command(context.Background(), "ffmpeg", append(strings.Fields("-v error -y "+options), fileURL(path))...)}
	e.cmd.Stderr = &e.stderr
	return e
}

// Write passes data on. After an error it does nothing, and Close explains.
func (e *Encoder) Write(data []byte) error {
	if e.input == nil && e.err == nil {
		if e.input, e.err = e.cmd.StdinPipe(); e.err == nil {
			e.err = e.cmd.Start()
		}
	}
	if e.err == nil {
		_, e.err = e.input.Write(data)
	}
	return e.err
}

// Close finishes the file.
func (e *Encoder) Close() error {
	if e.cmd.Process == nil {
		return e.err
	}
	e.input.Close()
	if err := e.cmd.Wait(); err != nil {
		return fmt.Errorf("ffmpeg: %w: %s", err, strings.TrimSpace(e.stderr.String()))
	}
	return e.err
}
