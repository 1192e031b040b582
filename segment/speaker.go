package segment

import (
	"math"
	"slices"

	"talkerd/segment/blob"
	"talkerd/segment/place"
)

const (
	// gestureGain is what a frame's motion counts for: a gesture lasts many frames.
	gestureGain = 0.15
	// stillness is the activity of a blob below which less is no quieter.
	stillness = 0.03
	// A gesture is learnt from gestureFrames of speaking and of listening, or more.
	gestureFrames = 10
)

// Speaker is what a diarization knows of one person, besides their frames.
type Speaker struct {
	// Restlessness is the probability that they next speak from somewhere else.
	Restlessness float64
	// Home is where they spoke most. While more speech may come, that is apart from their latest place, and may be unknown.
	Home place.Fix
	// Blob is where they move in the picture. While more speech may come, it is that at their latest place.
	Blob blob.Blob
	// Figures holds the evidence that each figure is their body.
	Figures Figures

	byBlob, byFigure gesture
}

func (d *diarizer) speaker(g *group) *Speaker {
	atoms, latest := g.atoms, g.atoms[len(g.atoms)-1].end
	if d.placed && !d.Complete {
		if there := slices.DeleteFunc(slices.Clone(atoms), func(a atom) bool { return !place.Near(&a.end, &latest) }); len(there) > 0 {
			atoms = there
		}
	}
	g.look = d.lookAt(atoms)
	s := d.body(g)
	s.Restlessness, s.Home = g.path.Restlessness(), d.home(g)
	return s
}

// home returns the fix of g's that has most of the others near it.
func (d *diarizer) home(g *group) (home place.Fix) {
	const tried = 40 // fixes, evenly spread
	var fixes []*place.Fix
	latest := &g.atoms[len(g.atoms)-1].end
	for _, a := range g.atoms {
		for _, frame := range d.frames[a.from:a.to] {
			if frame.Place.Known && (d.Complete || !place.Near(&frame.Place, latest)) {
				fixes = append(fixes, &frame.Place)
			}
		}
	}
	fixes, best := thinned(fixes, tried), -1.0
	for _, at := range fixes {
		support := 0.0
		for _, other := range fixes {
			support += place.Between(at, other).Staying
		}
		if support > best {
			home, best = *at, support
		}
	}
	return home
}

// body returns a speaker with g's look. Without an array, it learns how that tells when they speak.
func (d *diarizer) body(g *group) *Speaker {
	s := &Speaker{Blob: g.look.blob, Figures: g.look.figures}
	if !d.placed {
		labels := d.labels([]*group{g})
		s.byBlob, s.byFigure = d.learnGesture(labels, s.blobLevel), d.learnGesture(labels, s.figureLevel)
		s.byBlob.slope *= float32(s.Blob.Trust)
	}
	return s
}

// LLR returns the log-likelihood ratio, by a frame's picture, that the speaker is the one who speaks.
func (s *Speaker) LLR(frame *Frame) float32 {
	return s.byBlob.llr(frame, s.blobLevel) + s.byFigure.llr(frame, s.figureLevel)
}

// blobLevel returns the log of how much of the speaker's blob moved in a frame.
func (s *Speaker) blobLevel(frame *Frame) (level float32, seen bool) {
	if s.Blob.Map == nil || frame.Motion == nil {
		return 0, false
	}
	return float32(math.Log(float64(s.Blob.Activity(frame.Motion) + stillness))), true
}

// figureLevel returns how much the speaker's figure seemed to speak in a frame.
func (s *Speaker) figureLevel(frame *Frame) (level float32, seen bool) {
	id, _ := s.Figures.Likeliest(frame.Figures)
	return frame.Figures.Of(id)
}

// gesture says how far a level in the picture tells that someone speaks. That is
// measured, so someone who sits still, or never does, is judged by voice alone.
type gesture struct{ slope, middle float32 }

func (g gesture) llr(frame *Frame, level func(*Frame) (float32, bool)) float32 {
	if g.slope == 0 {
		return 0
	}
	x, seen := level(frame)
	if !seen {
		return 0
	}
	return g.slope * (x - g.middle)
}

// learnGesture fits Gaussians of one variance to a level in the frames labelled 0, and in the others.
func (d *diarizer) learnGesture(labels []int, level func(*Frame) (float32, bool)) gesture {
	var listening, speaking tally
	for i, frame := range d.frames {
		if x, seen := level(frame); seen && labels[i] == nobody {
			listening.add(float64(x), 1)
		} else if seen {
			speaking.add(float64(x), 1)
		}
	}
	if min(listening.weight, speaking.weight) < gestureFrames || speaking.mean() <= listening.mean() {
		return gesture{}
	}
	gap := speaking.mean() - listening.mean()
	// The gap bounds the variance from below, so that no frame is ever decisive.
	variance := pooledVariance(&speaking, &listening, 0) + gap*gap/10
	return gesture{slope: float32(gestureGain * gap / variance), middle: float32(speaking.mean() - gap/2)}
}
