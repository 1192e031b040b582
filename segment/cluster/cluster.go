// Package cluster diarizes a finished run of speech: frames go in, with silence
// already removed, and out come a speaker for each and a model of each speaker.
//
// It follows figure 1 of Vajaria, Sarkar and Kasturi (2008): features reduced by
// PCA, BIC change points, spectral bipartition into intermediate clusters, and
// iterative audio-visual merging. To that it adds pitch, place as a third
// stream, and Viterbi resegmentation between rounds of merging. Time and memory
// grow in proportion to the number of frames.
package cluster

import (
	"talkerd/internal/spectrum"
	"talkerd/internal/speech"
	"talkerd/segment/blob"
	"talkerd/segment/place"
)

// Coefficients is how many MFCCs describe a voice: all but the level, which follows the input's gain.
const Coefficients = speech.Coefficients - 1

const (
	// rounds of resegmentation and merging follow the first merging.
	rounds = 2
	// fewestFrames is the speech, in frames, that hindsight asks of a speaker. Less is a cough, an "mm-hm" or an echo.
	fewestFrames = 16
)

// Frame is 0.1 s during which someone is speaking. Any of its streams may be missing.
type Frame struct {
	// Tick counts frames, silent ones too, from 0.
	Tick int
	// MFCC and LogPitch hold the first Hops hops with speech, and the first Voiced with a pitch.
	Hops, Voiced int
	MFCC         [spectrum.HopsPerBlock][Coefficients]float32
	LogPitch     [spectrum.HopsPerBlock]float32 // ln Hz
	// Motion counts if Seen.
	Seen   bool
	Motion *blob.Motion
	Place  place.Fix
}

// Result is a diarization.
type Result struct {
	// Labels holds an index into Speakers for each frame.
	Labels []int
	// Speakers are in the order in which they first speak.
	Speakers []*Speaker
	// Scorer holds further frames against the Speakers.
	Scorer *Scorer
}

// Run diarizes frames, which are in order of time and at least one. If the
// recording is complete, whoever has hardly spoken by its end is taken for someone else.
func Run(frames []*Frame, complete bool) Result {
	f := learn(frames)
	groups := f.firstGroups(f.atoms())
	var labels []int
	for round := range rounds {
		if complete && round > 0 {
			groups = withoutSlight(groups)
		}
		labels = f.resegment(groups)
		groups = f.merge(f.groupsOf(labels))
	}
	if complete {
		groups = f.groupsOf(f.resegment(withoutSlight(groups)))
	}
	result := Result{Labels: labels, Scorer: newScorer(f.space)}
	sortByFirstWord(groups)
	for i, g := range groups {
		for _, a := range g.atoms {
			for frame := a.from; frame < a.to; frame++ {
				labels[frame] = i
			}
		}
		result.Speakers = append(result.Speakers, f.speaker(g, !complete))
	}
	return result
}

// withoutSlight drops the groups with too little speech, unless none has more.
func withoutSlight(groups []*group) []*group {
	var kept []*group
	largest := groups[0]
	for _, g := range groups {
		if g.frames >= fewestFrames {
			kept = append(kept, g)
		}
		if g.frames > largest.frames {
			largest = g
		}
	}
	if kept == nil {
		return []*group{largest}
	}
	return kept
}
