package cluster

import (
	"math"

	"talkerd/segment/blob"
)

const (
	// gestureGain is what a frame's motion counts for: a gesture lasts many frames.
	gestureGain = 0.15
	// stillness is the activity of a blob below which less is no quieter.
	stillness = 0.03
	// A gesture is learnt from gestureFrames of speaking and of listening, or more, and the level's variance is leastVariance or more.
	gestureFrames = 10
	leastVariance = 0.1
)

// gesture says how far the motion in a speaker's blob tells that they speak. That
// is measured, so someone who sits still, or never does, is judged by voice alone.
type gesture struct{ slope, middle float32 }

// level returns the log of how much of b moved in a frame that was seen.
func level(b blob.Blob, frame *Frame) float32 {
	return float32(math.Log(float64(b.Activity(frame.Motion) + stillness)))
}

// odds returns the log odds, at a level, that they speak.
func (g gesture) odds(level float32) float32 { return g.slope * (level - g.middle) }

// learnGesture returns the gesture of a group with a blob, and the level of each frame.
func (f *features) learnGesture(g *group) (gesture, []float32) {
	levels := make([]float32, len(f.frames))
	var count, sum [2]float64 // while listening, and while speaking
	var squares float64
	for i, label := range f.labels([]*group{g}) {
		if f.frames[i].Seen {
			levels[i] = level(g.blob, f.frames[i])
			count[label-nobody]++
			sum[label-nobody] += float64(levels[i])
			squares += float64(levels[i] * levels[i])
		}
	}
	if min(count[0], count[1]) < gestureFrames {
		return gesture{}, levels
	}
	listening, speaking := sum[0]/count[0], sum[1]/count[1]
	variance := (squares-sum[0]*listening-sum[1]*speaking)/(count[0]+count[1]) + leastVariance
	return gesture{
		slope:  float32(gestureGain * g.blob.Trust * max(speaking-listening, 0) / variance),
		middle: float32(speaking+listening) / 2,
	}, levels
}

// addGestures adds to each frame's score what the motion in g's blob says.
func (f *features) addGestures(dst []float32, g *group) {
	gesture, levels := f.learnGesture(g)
	for i, frame := range f.frames {
		if frame.Seen {
			dst[i] += gesture.odds(levels[i])
		}
	}
}
