package segment

import (
	"slices"

	"talkerd/internal/speech/embedding"
)

// measureNeighbours adapts the scoring to how alike one voice's phrases are in this room. Neighbouring
// phrases with no pause between them are mostly one person's, so that can be measured before anyone is known.
func (d *diarizer) measureNeighbours() {
	var before, phrase embedding.Voice
	var halves []float64
	for _, run := range d.cut(func(frame int) bool { return d.frames[frame].Resumes }) {
		before.Clear()
		for from, to := range run.pieces(phraseFrames) {
			phrase.Clear()
			d.addVoices(&phrase, from, to, 1)
			if half, ok := d.Scoring.Room.HalfSecondsOf(before, phrase); ok {
				halves = append(halves, half)
			}
			before, phrase = phrase, before
		}
	}
	if len(halves) == 0 {
		return
	}
	// Phrases further apart are less alike than neighbours, and so are those from another place.
	slices.Sort(halves)
	half := halves[len(halves)*2/3]
	if d.placed {
		half = max(half, d.Scoring.Room.HalfSeconds)
	}
	d.Scoring = d.Scoring.Measured(half, len(halves))
}

// measureOthers adapts the scoring to how alike different voices are in this room, by groups that places have told apart.
func (d *diarizer) measureOthers(groups []*group) {
	voices := make([]embedding.Voice, len(groups))
	for i, g := range groups {
		voices[i] = g.voice
	}
	d.Scoring = d.Scoring.Among(voices)
}
