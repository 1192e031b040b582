package segment

import (
	"slices"

	"talkerd/internal/dsp/spectrum"
	"talkerd/picture"
	"talkerd/segment/cluster"
	"talkerd/segment/place"
)

const (
	hopsPerSecond = spectrum.Rate / spectrum.Hop
	// Speech is detected about onsetSeconds after it starts, and lost about tailSeconds before it ends.
	onsetSeconds = 0.1
	tailSeconds  = 0.05
	// pauseSeconds is the longest silence within one span.
	pauseSeconds = 1.0
	// blipSeconds is the shortest span that is speech rather than a noise.
	blipSeconds = 0.25
	// After fullFrames, 20 minutes of speech, only every pictureStep-th difference image is kept: they are half of the memory.
	fullFrames  = 12000
	pictureStep = 3
	// Speech before the first that comes within faintDB of the median level is from the background.
	faintDB = 10
)

// Span is a stretch of one speaker's speech, in seconds from the first step.
type Span struct {
	Start, End float64
	Speaker    int
}

// Speaker sums up one person.
type Speaker struct {
	// ID is the one that they were given live, unless they never had one of their own.
	ID int
	// Place is where they spoke most.
	Place place.Fix
	// Blob is their eigen-blob, or nil, and Box bounds its main part.
	Blob *picture.Map
	Box  picture.Box
}

// record is all the speech of a recording.
type record struct {
	frames []*cluster.Frame
	notes  []note
	// merged maps each retired id to the one that it proved to be.
	merged map[int]int
}

// note is what hindsight needs of a frame besides its features.
type note struct {
	speaker int
	// The speech runs from hop first up to hop end of the frame. Both are 0 if it is only hangover.
	first, end int8
	// level is the highest SNR of those hops, in dB.
	level float32
}

func (r *record) add(frame *cluster.Frame, speaker int, in *Observation) {
	n := note{speaker: speaker}
	for i := range in.Hops {
		if in.Fresh && in.Hops[i].Speech {
			if n.end == 0 {
				n.first = int8(i)
			}
			n.end, n.level = int8(i+1), max(n.level, in.Hops[i].SNR)
		}
	}
	if len(r.frames) >= fullFrames && frame.Tick%pictureStep != 0 {
		blind := *frame
		blind.Seen, blind.Motion = false, nil
		frame = &blind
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
	id := r.notes[frame].speaker
	for r.merged[id] != 0 {
		id = r.merged[id]
	}
	return id
}

// Hindsight diarizes all the input so far, if Options.Hindsight has kept it. The
// spans are in order and do not overlap; the speakers are in the order in which they first speak.
func (d *Diarizer) Hindsight() (spans []Span, speakers []Speaker) {
	r := &d.record
	if len(r.frames) == 0 {
		return nil, nil
	}
	result := cluster.Run(r.frames, true)
	ids, issued := claim(overlaps(result.Labels, r.given), len(result.Speakers)), d.follower.issued
	for label := range ids {
		if ids[label] == 0 {
			issued++
			ids[label] = issued
		}
	}
	spans = r.spans(func(frame int) int { return ids[result.Labels[frame]] }, float64(d.tick)/framesPerSecond)
	for label, model := range result.Speakers {
		if slices.ContainsFunc(spans, func(s Span) bool { return s.Speaker == ids[label] }) {
			speakers = append(speakers, Speaker{ID: ids[label], Place: r.home(result.Labels, label), Blob: model.Blob.Map, Box: model.Blob.Main.Box})
		}
	}
	return spans, speakers
}

// spans joins the frames' speech across short pauses, and leaves out the hangover, which only a live decision needs.
func (r *record) spans(speaker func(frame int) int, duration float64) []Span {
	var spans []Span
	first := r.firstTalker()
	for i, n := range r.notes {
		if n.end == 0 || i < first {
			continue
		}
		hop := r.frames[i].Tick * spectrum.HopsPerBlock
		next := Span{
			Start:   max(float64(hop+int(n.first))/hopsPerSecond-onsetSeconds, 0),
			End:     min(float64(hop+int(n.end))/hopsPerSecond+tailSeconds, duration),
			Speaker: speaker(i),
		}
		if len(spans) > 0 {
			last := &spans[len(spans)-1]
			if last.Speaker == next.Speaker && next.Start-last.End <= pauseSeconds {
				last.End = next.End
				continue
			}
			last.End = min(last.End, next.Start)
		}
		spans = append(spans, next)
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return s.End-s.Start < blipSeconds })
}

// firstTalker returns the first frame of the room's own talk. Until the speech detector has
// heard someone nearby, it has nothing to hold faint talk in the background against.
func (r *record) firstTalker() int {
	var levels []float32
	for _, n := range r.notes {
		if n.end != 0 {
			levels = append(levels, n.level)
		}
	}
	if levels == nil {
		return 0
	}
	slices.Sort(levels)
	first := slices.IndexFunc(r.notes, func(n note) bool { return n.level >= levels[len(levels)/2]-faintDB })
	for first > 0 && r.frames[first-1].Tick == r.frames[first].Tick-1 {
		first--
	}
	return first
}

// home returns the fix of a cluster's that has most of its others near it.
func (r *record) home(labels []int, label int) (home place.Fix) {
	const tried = 100 // fixes, evenly spread
	var fixes []place.Fix
	for i, frame := range r.frames {
		if labels[i] == label && frame.Place.Known {
			fixes = append(fixes, frame.Place)
		}
	}
	step, best := 1+len(fixes)/tried, 0.0
	for i := 0; i < len(fixes); i += step {
		support := 0.0
		for j := 0; j < len(fixes); j += step {
			support += max(place.Link(fixes[i], fixes[j], place.Settled), 0)
		}
		if !home.Known || support > best {
			home, best = fixes[i], support
		}
	}
	return home
}
