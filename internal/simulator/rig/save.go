package rig

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"talkerd/internal/child"
	"talkerd/internal/scoring"
	"talkerd/internal/simulator"
	"talkerd/picture"
)

// The files of a saved scene, beside those of its truth.
const (
	RoomName  = "room.yaml"
	SoundName = "audio.wav"
	VideoName = "video.mp4"
)

// Save writes a scene that ends into dir, as a recording that analyze reads,
// with the truth that score reads. about heads the room file. It needs ffmpeg.
func Save(ctx context.Context, scene simulator.Scene, dir, name, about string) error {
	room, err := Room(scene)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	sound := newEncoder(ctx, filepath.Join(dir, SoundName), "-f f32le -ar %d -ac %d -i - -c:a pcm_s16le", simulator.Rate, scene.Array.Channels())
	video := newEncoder(ctx, filepath.Join(dir, VideoName),
		"-f rawvideo -pix_fmt yuv420p -s %dx%d -r 10 -i - -c:v libx264 -preset veryfast -crf 19 -g 20 -threads 1", picture.Width, picture.Height)

	var rows, speech bytes.Buffer
	for step := range scene.Steps() {
		sound.write(interleave(step.Block))
		if step.Picture != nil {
			planes := slices.Concat(step.Picture.Image.Y, step.Picture.Image.Cb, step.Picture.Image.Cr)
			if rows.Len() == 0 {
				video.write(planes) // The first picture, at 0.1 s, also stands at 0 s.
			}
			video.write(planes)
		}
		if err = errors.Join(json.NewEncoder(&rows).Encode(Truth(room, step.Truth)), ctx.Err()); err != nil {
			break
		}
	}
	for _, turn := range scene.Turns() {
		fmt.Fprintf(&speech, "SPEAKER %s 1 %.2f %.2f <NA> <NA> %s <NA> <NA>\n", name, turn.Start, turn.End-turn.Start, turn.Speaker)
	}
	roomFile := "# " + about + "\n" + RoomFile(scene, name, []string{"source: " + SoundName}, []string{"source: " + VideoName})
	return errors.Join(err, sound.close(), video.close(),
		os.WriteFile(filepath.Join(dir, scoring.TruthFile), rows.Bytes(), 0o644),
		os.WriteFile(filepath.Join(dir, scoring.SpeechFile), speech.Bytes(), 0o644),
		os.WriteFile(filepath.Join(dir, RoomName), []byte(roomFile), 0o644))
}

func interleave(block [][]float32) []byte {
	data := make([]byte, 0, 4*len(block)*simulator.BlockSize)
	for i := range simulator.BlockSize {
		for _, channel := range block {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(channel[i]))
		}
	}
	return data
}

// An encoder is an ffmpeg that starts with the first write. Its first error waits for close.
type encoder struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	stderr strings.Builder
	err    error
}

func newEncoder(ctx context.Context, path, options string, args ...any) *encoder {
	arguments := strings.Fields("-v error -y " + fmt.Sprintf(options, args...))
	e := &encoder{cmd: child.Command(ctx, "ffmpeg", append(arguments, "file:"+path)...)}
	e.cmd.Stderr = &e.stderr
	return e
}

func (e *encoder) write(data []byte) {
	if e.input == nil && e.err == nil {
		if e.input, e.err = e.cmd.StdinPipe(); e.err == nil {
			e.err = e.cmd.Start()
		}
	}
	if e.err == nil {
		_, e.err = e.input.Write(data)
	}
}

func (e *encoder) close() error {
	if e.cmd.Process == nil {
		return e.err
	}
	e.input.Close()
	if err := e.cmd.Wait(); err != nil {
		return fmt.Errorf("ffmpeg: %w: %s", err, strings.TrimSpace(e.stderr.String()))
	}
	return e.err
}
