package segment

import "talkerd/segment/place"

const (
	// An atom has about phraseFrames, or trackedFrames while the array follows one source, when a change of speaker is rare.
	phraseFrames, trackedFrames = 14, 40
	// guardFrames on each side of a change of speaker, or a third of a short turn, may hold both voices.
	guardFrames = 7
	// placeFrames at each end of an atom are searched for its best fix.
	placeFrames = 8
)

// atom is a run of frames of one speaker: the paper's atomic temporal primitive.
type atom struct {
	from, to   int
	start, end place.Fix
	// lead and trail frames at its ends are left out of its voice, for their embeddings hold another's too.
	lead, trail int
}

// atoms cuts the frames at pauses, breaths and changes of track, and then evenly.
func (d *diarizer) atoms() []atom {
	starts := make([]bool, len(d.frames))
	for _, a := range d.cut(func(frame int) bool { return d.frames[frame].Resumes && !d.frames[frame].Place.Known }) {
		length := phraseFrames
		if a.end.Known {
			length = trackedFrames
		}
		for from := range a.pieces(length) {
			starts[from] = true
		}
	}
	return d.cut(func(frame int) bool { return starts[frame] })
}

// runs returns the longest atoms that have one label each.
func (d *diarizer) runs(labels []int) []atom {
	atoms := d.cut(func(frame int) bool { return labels[frame] != labels[frame-1] })
	for i := 1; i < len(atoms); i++ {
		if before, after := &atoms[i-1], &atoms[i]; Between(d.frames[after.from-1], d.frames[after.from]) < Paused {
			before.trail, after.lead = min((before.to-before.from)/3, guardFrames), min((after.to-after.from)/3, guardFrames)
		}
	}
	return atoms
}

// pieces divides an atom evenly into runs of about so many frames.
func (a atom) pieces(frames int) func(yield func(from, to int) bool) {
	length := a.to - a.from
	count := max((length+frames/2)/frames, 1)
	return func(yield func(from, to int) bool) {
		for i := range count {
			if !yield(a.from+i*length/count, a.from+(i+1)*length/count) {
				return
			}
		}
	}
}

// cut returns the runs of frames between pauses, changes of track and the frames at which also is true.
func (d *diarizer) cut(also func(frame int) bool) []atom {
	var atoms []atom
	frames, from := d.frames, 0
	for to := 1; to <= len(frames); to++ {
		if to == len(frames) || Between(frames[to-1], frames[to]) >= Paused || also(to) {
			start, end := sharpest(frames[from:min(from+placeFrames, to)]), sharpest(frames[max(to-placeFrames, from):to])
			start.Frames, end.Frames = to-from, to-from
			start.Clock, end.Clock = frames[from].Place.Clock, frames[to-1].Place.Clock
			atoms, from = append(atoms, atom{from: from, to: to, start: start, end: end}), to
		}
	}
	return atoms
}

func sharpest(frames []*Frame) place.Fix {
	best := &frames[0].Place
	for _, frame := range frames {
		if !place.Sharper(best, &frame.Place) {
			best = &frame.Place
		}
	}
	return *best
}
