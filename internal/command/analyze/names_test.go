package analyze

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/voice"
	"talkerd/internal/rig/testrig"
)

// monologue is 25 s of the same person, who says something else for each seed.
func monologue(t *testing.T, seed uint64) string {
	scene, person := simulator.NewScene(seed, 25), simulator.Seated(1.8, 3.2, 270).Talking(0.5, 25)
	person.Voice = voice.Synthetic(0)
	scene.People, scene.Array.Microphones, scene.Array.Pairs = []simulator.Person{person}, scene.Array.Microphones[:1], nil
	var samples []float32
	for step := range scene.Steps() {
		samples = append(samples, step.Block[0]...)
	}
	return testrig.WAV(t, spectrum.Rate, [][]float32{samples})
}

func TestAnEnrolledPersonIsNamedInEachResult(t *testing.T) {
	t.Parallel()
	named := options(monologue(t, 5), t.TempDir())
	named.Voices = filepath.Dir(write(t, "Zoë.wav", read(t, monologue(t, 6))))
	_, err := Run(t.Context(), named)
	check(t, err)
	for _, file := range []string{"speakers.json", "report.html", "frames.jsonl"} {
		if !bytes.Contains(read(t, named.Out, file), []byte("Zoë")) {
			t.Errorf("%s lacks the name", file)
		}
	}

	check(t, os.WriteFile(filepath.Join(named.Voices, "empty.wav"), nil, 0o600))
	inRoom := write(t, "room.yaml", []byte("{room: {name: den}, array: {source: "+named.Input+", microphones: [{channel: 1}]}, voices: "+named.Voices+"}"))
	_, err = Run(t.Context(), options(inRoom, t.TempDir()))
	testrig.WantError(t, err, "empty.wav")
}
