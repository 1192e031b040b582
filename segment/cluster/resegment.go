package cluster

import (
	"talkerd/internal/vec"
	"talkerd/segment/pca"
	"talkerd/segment/place"
)

const (
	// The log odds against a change of speaker at each kind of boundary.
	followedCost = 12.0
	unbrokenCost = 5.0
	pausedCost   = 1.5
	// placeGain is what a frame's place counts for. Its neighbours repeat it.
	placeGain = 0.15
)

// Cost returns the log odds against a change of speaker at b.
func (b Boundary) Cost() float64 {
	return [...]float64{Followed: followedCost, Unbroken: unbrokenCost, Paused: pausedCost, Moved: 0}[b]
}

// resegment gives each frame to one of groups, along the likeliest path through their models.
func (f *features) resegment(groups []*group) []int {
	scores := pca.Samples(nil).Resized(len(groups), len(f.frames))
	for k, g := range groups {
		f.score(scores[k], f.voiceAndGestures(g))
		if g.placed() {
			f.addPlaces(scores[k], g.atoms)
		}
	}
	return viterbi(scores, func(frame int) float32 { return float32(Between(f.frames[frame-1], f.frames[frame]).Cost()) })
}

// addPlaces adds how well each frame's place fits a speaker, given their atoms before and after it.
func (f *features) addPlaces(dst []float32, atoms []atom) {
	next := 0
	for _, run := range f.cut(func(frame int) bool { return frame%placeFrames == 0 }) {
		for next < len(atoms) && atoms[next].to <= run.from {
			next++
		}
		var near [2]place.Fix
		if next < len(atoms) && atoms[next].from <= run.from {
			near[0], near[1] = run.start, run.start
		} else {
			near[0], near[1] = atoms[max(next-1, 0)].end, atoms[min(next, len(atoms)-1)].start
		}
		odds := max(place.Link(near[0], run.start), place.Link(run.start, near[1]))
		vec.Affine(dst[run.from:run.to], dst[run.from:run.to], 1, float32(placeGain*odds))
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
