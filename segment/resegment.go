package segment

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/speech/embedding"
	"talkerd/segment/pca"
	"talkerd/segment/place"
)

const (
	// placeGain is what a frame's place counts for. Its neighbours repeat it.
	placeGain = 0.15
	// ownShare is how far an atom vouches for its own place, against the speaker's others.
	ownShare = 0.8
)

// resegment deals the frames out among groups afresh, along the likeliest path through their models.
func (d *diarizer) resegment(groups []*group) []*group {
	scores := pca.NewSamples(len(groups), len(d.frames))
	if d.voiced {
		d.scoreVoices(scores, groups)
	}
	stretches := d.cut(func(frame int) bool { return frame%placeFrames == 0 })
	for k, g := range groups {
		if d.placed {
			addPlaces(scores[k], stretches, g.atoms, g.path.Restlessness())
		} else if g.look != nil {
			body := d.body(g)
			for i, frame := range d.frames {
				scores[k][i] += body.LLR(frame)
			}
		}
	}
	return d.groupsOf(viterbi(scores, func(frame int) float32 { return float32(Between(d.frames[frame-1], d.frames[frame]).Cost()) }))
}

// scoreVoices sets dst[k][i] to the log likelihood that frame i has group k's voice, up to a
// constant a frame. It is linear in the frame's embedding. No phrase is held against a model of itself.
func (d *diarizer) scoreVoices(dst [][]float32, groups []*group) {
	var phrase, without embedding.Voice
	labels, rate := d.labels(groups), d.Scoring.Room.Rate()
	for _, run := range d.runs(labels) {
		for from, to := range run.pieces(phraseFrames) {
			phrase.Clear()
			if d.addVoices(&phrase, from, to, 1); phrase.Seconds == 0 {
				continue
			}
			for k, g := range groups {
				model := g.voice
				if k == labels[from] {
					without.Clear()
					without.Add(model, 1)
					for _, a := range g.overlapping(from, to) {
						d.addVoices(&without, max(from, a.from+a.lead), min(to, a.to-a.trail), -1)
					}
					model = without
				}
				// The frames share the phrase's LLR. Each gets more or less than its part as it is more or less like the model.
				llr := d.Scoring.Room.Match(phrase, model)
				slope := rate * phrase.Seconds / (phrase.Norm()*model.Norm() + math.SmallestNonzeroFloat32)
				if model.Seconds < FrameSeconds {
					slope = 0
				}
				offset := (llr - slope*float64(vec.Dot(phrase.Sum, model.Sum))) / phrase.Seconds
				for i, frame := range d.frames[from:to] {
					dst[k][from+i] = float32(slope*float64(vec.Dot(frame.Voice.Sum, model.Sum)) + offset*frame.Voice.Seconds)
				}
			}
		}
	}
}

// addPlaces adds how well each stretch's place fits a speaker, given their atoms before and after it.
func addPlaces(dst []float32, stretches, atoms []atom, restlessness float64) {
	next := 0
	for i := range stretches {
		s := &stretches[i]
		for next < len(atoms) && atoms[next].to <= s.from {
			next++
		}
		after, odds := next, math.Inf(-1)
		if next < len(atoms) && atoms[next].from <= s.from {
			after, odds = next+1, ownShare*place.Link(&s.start, &s.start, restlessness)
		}
		if next > 0 {
			odds = max(odds, place.Link(&atoms[next-1].end, &s.start, restlessness))
		}
		if after < len(atoms) {
			odds = max(odds, place.Link(&s.start, &atoms[after].start, restlessness))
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
