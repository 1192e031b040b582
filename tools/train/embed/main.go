// Command embed gives the training tool speaker embeddings as talkerd computes them.
// It reads clips of raw 32-bit samples at 16 kHz, and writes a line of JSON for each, with the voice that each block adds.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"os"

	"talkerd/internal/input/models"
	"talkerd/internal/input/pcm"
	"talkerd/internal/speech/embedding"
)

func main() {
	folder := flag.String("models", "", "the folder of the published model; the built-in one is used without it")
	length := flag.Int("samples", 0, "the length of each clip")
	flag.Parse()
	model, err := models.Load(*folder)
	for clip, out := make([]float32, *length), json.NewEncoder(os.Stdout); err == nil; {
		if _, err = io.ReadFull(os.Stdin, pcm.Bytes(clip)); err == nil {
			voices := []embedding.Voice{}
			for _, share := range embedding.Shares(model, clip) {
				voices = append(voices, embedding.Voice{})
				voices[len(voices)-1].Add(share.Voice, float32(share.Blocks))
			}
			err = out.Encode(voices)
		}
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}
