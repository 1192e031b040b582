package cluster

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/pca"
	"talkerd/segment/place"
	"talkerd/segment/voiceprint"
)

const (
	// placeGain is what a frame's place counts for. Its neighbours repeat it.
	placeGain = 0.15
	// ownShare is how far an atom vouches for its own place, against the speaker's others.
	ownShare = 0.5
)

// resegment deals the frames out among groups afresh, along the likeliest path through their models.
func (f *features) resegment(groups []*group) []*group {
	scores := pca.NewSamples(len(groups), len(f.frames))
	if f.voices != nil {
		f.scoreVoices(scores, groups)
	}
	stretches := cut(f.frames, func(frame int) bool { return frame%placeFrames == 0 })
	for k, g := range groups {
		if f.model(g); g.blob.Map != nil {
			f.addGestures(scores[k], g)
		}
		if f.placed {
			addPlaces(scores[k], stretches, g.atoms, g.restlessness())
		}
	}
	return f.groupsOf(viterbi(scores, func(frame int) float32 { return float32(Between(f.frames[frame-1], f.frames[frame]).Cost()) }))
}

// scoreVoices sets dst[k][i] to the log odds that frame i has group k's voice. No phrase is held against a model of itself.
func (f *features) scoreVoices(dst [][]float32, groups []*group) {
	models, gain, labels := make([]voiceprint.Model, len(groups)), f.voices.gain(), f.labels(groups)
	for k, g := range groups {
		models[k].Fit(g.print, voiceprint.Speech{})
	}
	var without voiceprint.Model
	for _, run := range f.runs(labels) {
		owner := labels[run.from]
		for from, to := range run.phrases {
			if owner != nobody {
				without.Fit(groups[owner].print, f.voices.speech(from, to))
			}
			for k := range models {
				model := &models[k]
				if k == owner {
					model = &without
				}
				for i := from; i < to; i++ {
					dst[k][i] = gain * model.Score(f.voices.vector(i))
				}
			}
		}
	}
}

// addPlaces adds how well each stretch's place fits a speaker, given their atoms before and after it.
func addPlaces(dst []float32, stretches, atoms []atom, leaves float64) {
	next := 0
	for _, s := range stretches {
		for next < len(atoms) && atoms[next].to <= s.from {
			next++
		}
		after, odds := next, math.Inf(-1)
		if next < len(atoms) && atoms[next].from <= s.from {
			after, odds = next+1, ownShare*place.Link(s.start, s.start, leaves)
		}
		if next > 0 {
			odds = max(odds, place.Link(atoms[next-1].end, s.start, leaves))
		}
		if after < len(atoms) {
			odds = max(odds, place.Link(s.start, atoms[after].start, leaves))
		}
		vec.Affine(dst[s.from:s.to], dst[s.from:s.to], 1, float32(placeGain*odds))
	}
}

// viterbi returns the state at each step of the path with the largest sum of
// scores[state][step], less the cost of each step at which it changes state.
func viterbi(scores [][]float32, cost func(step int) float32) []int {
	steps := len(scores[0])
	total, leader := make([]float32, len(scores)), make([]int, steps)
	entered := make([]bool, steps*len(scores)) // from the leader of the step before
	for step := range steps {
		if step > 0 {
			vec.Affine(total, total, 1, -total[leader[step-1]])
			floor := -cost(step)
			for k := range total {
				if total[k] < floor {
					total[k], entered[step*len(scores)+k] = floor, true
				}
			}
		}
		for k := range total {
			total[k] += scores[k][step]
		}
		leader[step] = vec.ArgMax(total)
	}
	path, state := make([]int, steps), leader[steps-1]
	for step := steps - 1; step >= 0; step-- {
		if path[step] = state; entered[step*len(scores)+state] {
			state = leader[step-1]
		}
	}
	return path
}
