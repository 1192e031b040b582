// Package cluster diarizes a finished run of speech: frames go in, with silence
// already removed, and out come a speaker for each and a model of each speaker.
//
// It follows figure 1 of Vajaria, Sarkar and Kasturi (2008): features reduced by
// PCA, BIC change points, spectral bipartition into intermediate clusters, and
// iterative audio-visual merging. To that it adds voiceprints, place as a third
// stream, and Viterbi resegmentation between rounds of merging. Time and memory
// grow in proportion to the number of frames.
package cluster

import (
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/segment/blob"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

const (
	// rounds of resegmentation and merging follow the first merging.
	rounds = 2
	// firstCaution is the likeness that the first merging asks beyond the last. A
	// cluster of two voices is like everyone and would swallow them all, so the
	// doubtful merges wait until resegmentation has cleaned the clusters.
	firstCaution = 0.1
	// fewestFrames is the speech that makes a speaker. Less is a cough, an "mm-hm" or an echo.
	fewestFrames = 16
)

// Frame is 0.1 s during which someone is speaking. Any of its streams may be missing.
type Frame struct {
	// Tick counts frames, silent ones too, from 0.
	Tick int
	// Quiet is how many hops without speech came just before it.
	Quiet int
	Voice voiceprint.Sample
	// Motion counts if Seen.
	Seen   bool
	Motion *blob.Motion
	Place  place.Fix
}

// Start returns the time, in seconds, at which the frame starts.
func (f *Frame) Start() float64 { return float64(f.Tick) * spectrum.BlockSize / spectrum.Rate }

// Result is a diarization.
type Result struct {
	// Labels holds an index into Speakers for each frame.
	Labels []int
	// Speakers are in the order in which they first speak.
	Speakers []*Speaker
	// Scorer holds further frames against the Speakers.
	Scorer *Scorer
}

// Run diarizes frames, which are in order of time and at least one. Whoever has hardly
// spoken is taken for someone else, unless they have a place of their own and the recording is not complete.
func Run(frames []*Frame, complete bool) Result {
	f := learn(frames)
	groups := f.firstGroups(f.atoms())
	for round := rounds - 1; round >= 0; round-- {
		groups = f.resegment(groups)
		groups = f.merge(groups, always(firstCaution*float64(round)/rounds))
	}
	if complete {
		groups = f.merge(f.resegment(withoutSlight(groups)), always(0))
	}
	if f.placed {
		groups = f.reunite(groups, complete)
	}
	if complete || !f.placed {
		groups = f.resegment(withoutSlight(groups))
	}
	slices.SortFunc(groups, func(a, b *group) int { return a.atoms[0].from - b.atoms[0].from })
	result := Result{Labels: f.labels(groups), Scorer: f.scorer()}
	for _, g := range groups {
		result.Speakers = append(result.Speakers, f.speaker(g, !complete))
	}
	return result
}

// withoutSlight drops the groups with too little speech, unless none has more.
func withoutSlight(groups []*group) []*group {
	largest := slices.MaxFunc(groups, func(a, b *group) int { return a.frames - b.frames })
	return slices.DeleteFunc(groups, func(g *group) bool { return g.frames < fewestFrames && g != largest })
}
