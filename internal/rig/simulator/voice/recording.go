package voice

import (
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
)

const (
	frame        = rate / 100 // samples over which a clip's level is taken
	pauseLevel   = -28.0      // decibels under the loud frames, below which a frame is a pause
	phraseFrames = 12         // a pause this long ends a phrase
	keptFrames   = 18         // of a long pause, at each end
	longestSkip  = 3 * rate   // samples passed over to reach the start of a phrase
)

// A recording plays a clip in a loop, with its long pauses shortened.
type recording struct {
	samples []float32
	phrases []int // where each starts in samples
	next    int
}

func newRecording(clip []float32) *recording {
	frames := slices.Collect(slices.Chunk(clip, frame))
	power := make([]float64, len(frames))
	for i, f := range frames {
		power[i] = float64(vec.Dot(f, f)) / frame
	}
	threshold := slices.Sorted(slices.Values(power))[len(power)*9/10] * fromDecibels(2*pauseLevel)

	r := &recording{}
	last := -1 // the latest frame of speech
	for i, f := range frames {
		if power[i] < threshold {
			continue
		}
		pause := frames[last+1 : i]
		if len(pause) > 2*keptFrames {
			pause = slices.Concat(pause[:keptFrames], pause[len(pause)-keptFrames:])
		}
		r.samples = append(r.samples, slices.Concat(pause...)...)
		if last < 0 || len(pause) >= phraseFrames {
			r.phrases = append(r.phrases, max(len(r.samples)-frame, 0))
		}
		r.samples, last = append(r.samples, f...), i
	}
	if energy := float64(vec.Dot(r.samples, r.samples)); energy > 0 {
		vec.Scale(r.samples, r.samples, float32(math.Sqrt(float64(len(r.samples))/energy)))
	}
	return r
}

// Begin stays put if the next phrase is far off. A noisy clip has few pauses, and every turn would have the same words.
func (r *recording) Begin() {
	i, _ := slices.BinarySearch(r.phrases, r.next)
	if start := r.phrases[i%len(r.phrases)]; (start-r.next+len(r.samples))%len(r.samples) <= longestSkip {
		r.next = start
	}
}

func (r *recording) Read(dst []float32) {
	for len(dst) > 0 {
		n := copy(dst, r.samples[r.next:])
		dst, r.next = dst[n:], (r.next+n)%len(r.samples)
	}
}
