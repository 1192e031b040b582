package cca

import (
	"cmp"
	"math"
	"slices"

	"talkerd/cca/canonical"
	"talkerd/internal/dsp/vec"
)

const (
	// windowFrames is how many frames the analysis spans: several turns, so that it learns how each talker moves to their sound.
	windowFrames = 160
	// leastFrames are needed for a first analysis.
	leastFrames = 10
	// The parts that move most take part: topVelocity by velocity and topAcceleration by acceleration, the paper's m₁ and m₂.
	topVelocity, topAcceleration = 32, 4
	// The ridges are in units of a video feature's variance, and of mfccUnit squared.
	videoRidge, soundRidge = 0.3, 1.0
	// leastSpread keeps a part that hardly moves from being scaled up to a full feature.
	leastSpread = 0.2
)

// frame is the parts' motion between two pictures, taken at from and to seconds.
type frame struct {
	partMotion
	from, to float64
}

// feature returns the velocities of the parts, and then their accelerations.
func (f *frame) feature(i int) float32 {
	if i < partCount {
		return f.velocity[i]
	}
	return f.acceleration[i-partCount]
}

// window holds the recent frames, and the canonical weights last found from them.
type window struct {
	frames [windowFrames]frame
	added  int

	video                    [2 * partCount][windowFrames]float32
	audio                    [2 * coefficients][windowFrames]float32
	videoMeans, videoWeights [2 * partCount]float32
	audioMeans, audioWeights [2 * coefficients]float32
	videoSet, audioSet       canonical.Set
	solver                   canonical.Solver
}

func (w *window) add(f frame) {
	w.frames[w.added%windowFrames] = f
	w.added++
}

// back returns the frame that is age before the newest, or nil.
func (w *window) back(age int) *frame {
	if age >= min(w.added, windowFrames) {
		return nil
	}
	return &w.frames[(w.added-1-age)%windowFrames]
}

// forget clears a part's past.
func (w *window) forget(part int) {
	for i := range w.frames {
		w.frames[i].velocity[part], w.frames[i].acceleration[part] = 0, 0
	}
	w.videoWeights[part], w.videoWeights[partCount+part] = 0, 0
}

// analyse finds the weights from the frames that are at least age old, with the sound lag seconds before each.
// It leaves out frames from before a long pause, whose sound is gone.
func (w *window) analyse(s *sound, lag float64, age int) {
	n := 0
	for f := w.back(age); f != nil && s.holds(f.from-lag); f = w.back(age + n) {
		for i := range w.video {
			w.video[i][n] = f.feature(i)
		}
		for i, v := range s.features(f.from-lag, f.to-lag) {
			w.audio[i][n] = v
		}
		n++
	}
	if n < leastFrames {
		return
	}
	w.audioSet.Series, w.audioSet.Ridge = w.audioSet.Series[:0], soundRidge
	for i := range w.audio {
		w.audioMeans[i], _ = centre(w.audio[i][:n])
		w.audioSet.Series = append(w.audioSet.Series, w.audio[i][:n])
	}
	var spreads [2 * partCount]float32
	var order [2 * partCount]int
	for i := range w.video {
		w.videoMeans[i], spreads[i] = centre(w.video[i][:n])
		order[i] = i
	}
	byMotion := func(a, b int) int { return cmp.Compare(spreads[b], spreads[a]) }
	slices.SortStableFunc(order[:partCount], byMotion)
	slices.SortStableFunc(order[partCount:], byMotion)
	top := append(order[:topVelocity], order[partCount:partCount+topAcceleration]...)
	w.videoSet.Series, w.videoSet.Ridge = w.videoSet.Series[:0], videoRidge
	for _, i := range top {
		spreads[i] += leastSpread
		vec.Scale(w.video[i][:n], w.video[i][:n], 1/spreads[i])
		w.videoSet.Series = append(w.videoSet.Series, w.video[i][:n])
	}
	w.solver.Solve(&w.videoSet, &w.audioSet)
	clear(w.videoWeights[:])
	for k, i := range top {
		w.videoWeights[i] = float32(w.videoSet.Weights[k]) / spreads[i]
	}
	for i, weight := range w.audioSet.Weights {
		w.audioWeights[i] = float32(weight)
	}
}

// variates sets each part's term of a frame's video variate, and returns the audio variate.
func (w *window) variates(terms *[partCount]float32, f *frame, s *sound, lag float64) (audio float32) {
	clear(terms[:])
	for i, weight := range w.videoWeights {
		terms[i%partCount] += weight * (f.feature(i) - w.videoMeans[i])
	}
	for i, v := range s.features(f.from-lag, f.to-lag) {
		audio += w.audioWeights[i] * (v - w.audioMeans[i])
	}
	return audio
}

// centre removes the mean of series, and returns it with the standard deviation.
func centre(series []float32) (mean, spread float32) {
	mean = vec.Sum(series) / float32(len(series))
	vec.Affine(series, series, 1, -mean)
	return mean, float32(math.Sqrt(float64(vec.Dot(series, series)) / float64(len(series))))
}
