package people

import (
	"cmp"
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/speech/embedding"
	"talkerd/picture"
	"talkerd/segment"
	"talkerd/segment/place"
)

const (
	hopSeconds = segment.FrameSeconds / spectrum.HopsPerBlock
	// Speech is detected about onsetSeconds after it starts, and lost about tailSeconds before it ends.
	onsetSeconds, tailSeconds = 0.1, 0.05
	// pauseSeconds is the longest silence within one span, and blipSeconds the shortest span that is speech rather than a noise.
	pauseSeconds, blipSeconds = 1.0, 0.25
	// A second talker is someone's if their place fits by besideOdds. An echo seldom does.
	besideOdds = 2.0
	// After fullFrames, 20 minutes of speech, only every pictureStep-th difference image is kept: they are most of the memory.
	fullFrames, pictureStep = 12000, 3
)

// Span is a stretch of one speaker's speech, in seconds from the first step.
type Span struct {
	Start, End float64
	Speaker    int
}

// Speaker sums up one person.
type Speaker struct {
	// Identity has the id that they were given live, unless they never had one of their own.
	Identity
	// Place is where they spoke most.
	Place place.Fix
	// Blob is their eigen-blob, or nil, and Box bounds its main part.
	Blob *picture.Map
	Box  picture.Box
}

// record is all the speech of a recording.
type record struct {
	frames []*segment.Frame
	notes  []note
	others []other
	// merged maps each retired id to the one that it proved to be.
	merged map[int]int
}

// note is what the spans need of a frame besides its features.
type note struct {
	speaker int32
	// The speech runs from hop first up to hop end of the frame. Both are 0 if it is only hangover.
	first, end int8
	// alone says that nobody spoke beside the dominant talker.
	alone bool
}

// other is a talker beside the dominant one of a frame.
type other struct {
	frame int
	place place.Fix
}

func (r *record) add(frame *segment.Frame, in *Observation, decision *Decision) {
	n := note{speaker: int32(decision.Speaker), alone: len(in.Others) == 0}
	for i := range in.Hops {
		if in.Fresh && in.Hops[i].Speech {
			if n.end == 0 {
				n.first = int8(i)
			}
			n.end = int8(i + 1)
		}
	}
	for _, o := range in.Others {
		if o.Place.Clock, o.Place.Frames = frame.Place.Clock, settleFrames; o.Heard {
			r.others = append(r.others, other{len(r.frames), o.Place})
		}
	}
	if len(r.frames) >= fullFrames && frame.Tick%pictureStep != 0 {
		frame.Motion = nil
	}
	r.frames, r.notes = append(r.frames, frame), append(r.notes, n)
}

func (r *record) rename(from, into int) {
	if len(r.frames) == 0 {
		return
	}
	if r.merged == nil {
		r.merged = map[int]int{}
	}
	r.merged[from] = into
}

// given returns the id that a frame was given live, after all merges.
func (r *record) given(frame int) int {
	id := int(r.notes[frame].speaker)
	for r.merged[id] != 0 {
		id = r.merged[id]
	}
	return id
}

// Offline diarizes all the input so far, if Options.Offline has kept it. The spans are in order of
// their starts, and overlap where two talk at once. The speakers are in the order in which they first speak.
func (t *Table) Offline() (spans []Span, speakers []Speaker) {
	r := &t.record
	if len(r.frames) == 0 {
		return nil, nil
	}
	result := segment.Diarize(r.frames, t.method(true))
	spoken := make([][]int, len(result.Speakers))
	for frame, label := range result.Labels {
		spoken[label] = append(spoken[label], frame)
	}
	beside := r.beside(result.Labels, spoken)
	ids, issued := claim(overlaps(result.Labels, r.given), len(result.Speakers)), t.issued
	for label, model := range result.Speakers {
		if ids[label] == 0 {
			issued++
			ids[label] = issued
		}
		own := r.spans(slices.Concat(spoken[label], beside[label]), ids[label], float64(t.tick)*segment.FrameSeconds)
		if len(own) == 0 {
			continue
		}
		var voice embedding.Voice
		for _, frame := range spoken[label] {
			voice.Add(r.frames[frame].Voice, 1)
		}
		s := Speaker{Identity: Identity{ids[label], t.name(voice, sure)}, Place: model.Home, Blob: model.Blob.Map, Box: model.Blob.Main.Box}
		spans, speakers = append(spans, own...), append(speakers, s)
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans, speakers
}

// beside returns the frames in which each speaker talks beside the dominant one. Each goes to whoever spoke from that place just before or after.
func (r *record) beside(labels []int, spoken [][]int) [][]int {
	frames := make([][]int, len(spoken))
	for _, o := range r.others {
		talker, best := -1, besideOdds
		for label, own := range spoken {
			next, _ := slices.BinarySearch(own, o.frame)
			for _, frame := range own[max(next-settleFrames, 0):min(next+settleFrames, len(own))] {
				if odds := place.Link(&r.frames[frame].Place, &o.place, place.Settled); odds > best && label != labels[o.frame] {
					talker, best = label, odds
				}
			}
		}
		if talker >= 0 {
			frames[talker] = append(frames[talker], o.frame)
		}
	}
	return frames
}

// spans joins one speaker's frames across short pauses, and leaves out the hangover, which only a live decision needs.
func (r *record) spans(frames []int, speaker int, duration float64) (spans []Span) {
	slices.Sort(frames)
	previous := 0
	for _, frame := range frames {
		n, hop := r.notes[frame], r.frames[frame].Tick*spectrum.HopsPerBlock
		if n.end == 0 {
			continue
		}
		next := Span{max(float64(hop+int(n.first))*hopSeconds-onsetSeconds, 0), min(float64(hop+int(n.end))*hopSeconds+tailSeconds, duration), speaker}
		if last := len(spans) - 1; last >= 0 && next.Start-spans[last].End <= pauseSeconds && !r.taken(previous+1, frame) {
			spans[last].End = next.End
		} else {
			spans = append(spans, next)
		}
		previous = frame
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return s.End-s.Start < blipSeconds })
}

// taken reports whether someone had the floor to themselves for longer than a blip in the frames from up to to.
func (r *record) taken(from, to int) bool {
	seconds := 0.0
	for _, n := range r.notes[min(from, to):to] {
		if n.alone {
			seconds += float64(n.end-n.first) * hopSeconds
		}
	}
	return seconds > blipSeconds
}
