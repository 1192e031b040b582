package voice

import (
	"math"
	"slices"

	"talkerd/internal/dsp/vec"
)

const (
	frame        = rate / 100 // samples over which a clip's level is taken
	pauseLevel   = -28.0      // decibels under the loud frames, below which a frame is a pause
	breathLevel  = -14.0      // decibels under them that a sound between two pauses must reach, or else it is a breath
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
	speech := speechFrames(frames)
	r := &recording{}
	last := -1 // the latest frame of speech
	for i, f := range frames {
		if !speech[i] {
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

// speechFrames says which frames of a clip hold speech. A noisy clip's pauses are those near its quietest frames.
func speechFrames(frames [][]float32) []bool {
	power := make([]float64, len(frames))
	for i, f := range frames {
		power[i] = float64(vec.Dot(f, f)) / frame
	}
	sorted := slices.Sorted(slices.Values(power))
	loud := sorted[len(power)*9/10]
	breath := loud * fromDecibels(2*breathLevel)
	threshold := min(max(loud*fromDecibels(2*pauseLevel), 3*sorted[len(power)/20]), breath)

	speech, start, last := make([]bool, len(frames)), 0, 0
	for i := range len(frames) + phraseFrames + 1 {
		if i < len(frames) && power[i] >= threshold {
			speech[i], last = true, i
		} else if i-last == phraseFrames {
			if slices.Max(power[start:last+1]) < breath {
				clear(speech[start : last+1])
			}
			start = last + 1
		}
	}
	return speech
}

// Begin stays put if the next phrase is far off, or else every turn of a clip with few pauses would have the same words.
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
