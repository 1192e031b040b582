package rig

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"talkerd/internal/command/scoring"
	"talkerd/internal/input/media"
	"talkerd/internal/rig/simulator"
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
	sound := media.NewEncoder(filepath.Join(dir, SoundName), fmt.Sprintf("-f f32le -ar %d -ac %d -i - -c:a pcm_s16le", simulator.Rate, scene.Array.Channels()))
	video := media.NewEncoder(filepath.Join(dir, VideoName), fmt.Sprintf(
		"-f rawvideo -pix_fmt yuv420p -s %dx%d -r 10 -i - -c:v libx264 -preset veryfast -crf 19 -g 20 -threads 1", picture.Width, picture.Height))

	var rows, speech bytes.Buffer
	for step := range scene.Steps() {
		_ = sound.Write(interleave(step.Block)) // Close reports any error.
		if step.Picture != nil {
			planes := slices.Concat(step.Picture.Image.Y, step.Picture.Image.Cb, step.Picture.Image.Cr)
			if rows.Len() == 0 {
				_ = video.Write(planes) // The first picture, at 0.1 s, also stands at 0 s.
			}
			_ = video.Write(planes)
		}
		if err = errors.Join(json.NewEncoder(&rows).Encode(Truth(room, step.Truth)), ctx.Err()); err != nil {
			break
		}
	}
	for _, turn := range scene.Turns() {
		fmt.Fprintf(&speech, "SPEAKER %s 1 %.2f %.2f <NA> <NA> %s <NA> <NA>\n", name, turn.Start, turn.End-turn.Start, turn.Speaker)
	}
	roomFile := "# " + about + "\n" + RoomFile(scene, name, []string{"source: " + SoundName}, []string{"source: " + VideoName})
	return errors.Join(err, sound.Close(), video.Close(),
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
