// Package figure finds and follows the people in a fixed camera's picture,
// with no trained model and no calibration. Where each picture changed goes in;
// out comes each person's head, and a box round their body. A person is a
// head-and-shoulders shape in the silhouette of what has moved of late.
package figure

import (
	"cmp"
	"slices"

	"talkerd/internal/vision/change"
)

const (
	// MaxFigures bounds how many people are followed.
	MaxFigures = 24
	// The lasting silhouette outlines someone who only shifts in their chair now
	// and then. The brief one outlines a walker, who would smear the other.
	lastingMemory, lastingHalfFilled = 60, 0.06
	briefMemory, briefHalfFilled     = 1.15, 0.25
	// The brief silhouette is searched for newcomers every briefEvery pictures. The lasting one
	// is searched every lastingEvery, or every firstEvery during the firstPictures, while it fills.
	briefEvery, lastingEvery, firstEvery, firstPictures = 6, 12, 2, 20
	// sizeStep is the ratio between the head widths searched, and gridStep the spacing of the search in head widths.
	sizeStep, gridStep = 1.3, 0.3
	// A point of the grid is worth a climb at climbLikeness. A figure starts at startLikeness, and is dropped below keepLikeness.
	climbLikeness, startLikeness, keepLikeness = 0.25, 0.35, 0.19
	// betterBy is how much likelier a sighting must be than a figure's own head to replace it.
	betterBy = 1.15
	// bodyDiscount is what a head is worth where the hands could be of one at least ownerShare as likely.
	bodyDiscount, ownerShare = 0.5, 0.6
	// darkSeconds is how long people are taken to stay where they were when the light failed.
	darkSeconds = 60
	// youthPictures is the age at which a figure has lost a third of the doubt it starts with, which is half.
	youthPictures = 4
)

type sighting struct {
	head     head
	likeness float32
}

// Finder follows the people in a stream of pictures.
type Finder struct {
	lasting, brief *scene
	figures        []Figure
	sightings      []sighting
	pictures       int // since the last fault
	lastID         int
	sighted        float64 // time of the latest usable picture
}

// NewFinder returns a Finder that has seen nobody.
func NewFinder() *Finder {
	return &Finder{
		lasting: &scene{silhouette: newSilhouette(lastingMemory, lastingHalfFilled)},
		brief:   &scene{silhouette: newSilhouette(briefMemory, briefHalfFilled)},
	}
}

// See takes in the next picture and returns the people in it, the likeliest
// first, valid until the next call. Through a change of light they stay as they were.
func (f *Finder) See(view *change.View) []Figure {
	if view.Fault == "" {
		f.sighted = view.T
	}
	if view.Displaced || view.T > f.sighted+darkSeconds {
		f.figures = f.figures[:0]
		f.lasting.forget()
	}
	if view.Fault != "" {
		f.pictures = 0
		return f.figures
	}
	f.pictures++
	for _, s := range [...]*scene{f.lasting, f.brief} {
		s.view, s.stretch = view, float32(view.Aspect*height/width)
		s.add(view.Change.V)
	}
	f.brief.outline()
	for i := range f.figures {
		figure := &f.figures[i]
		if f.pictures == 1 { // the light may be another now
			figure.look = f.lasting.brightness(figure.head)
		}
		figure.follow(f.lasting, f.brief)
	}
	switch n := f.pictures; {
	case n%lastingEvery == 0 || n <= int(firstPictures) && n%firstEvery == 0:
		f.lasting.outline()
		f.search(f.lasting)
	case n%briefEvery == briefEvery/2:
		f.lasting.outline()
		f.search(f.brief)
	}
	f.prune()
	for i := range f.figures {
		f.figures[i].frame(f.brief)
	}
	return f.figures
}

// search looks for heads everywhere. Each either corrects a figure or starts one.
func (f *Finder) search(s *scene) {
	f.sightings = f.sightings[:0]
	for size := float32(narrowest * (1 + sizeStep) / 2); size < widest; size *= sizeStep {
		f.scan(s, size)
	}
	slices.SortFunc(f.sightings, func(a, b sighting) int { return cmp.Compare(b.likeness, a.likeness) })
	kept := f.sightings[:0]
	for _, seen := range f.sightings {
		if len(kept) == MaxFigures {
			break
		}
		if !slices.ContainsFunc(kept, func(other sighting) bool { return s.same(other.head, seen.head) }) {
			seen.head, seen.likeness = s.climb(seen.head, followStep, 4)
			kept = append(kept, seen)
			f.admit(seen)
		}
	}
}

// scan adds the sightings of one size. It passes over strips that are too empty to hold a head.
func (f *Finder) scan(s *scene, size float32) {
	const stripSteps = 8
	step, tall := gridStep*size, headShape*size*s.stretch
	for y := size / 3; y < height-size; y += step {
		for left := size / 3; left < width; left += stripSteps * step {
			span := stripSteps*step + size
			if s.mean(left-size/2, y-tall/2, left-size/2+span, y+tall/2, 0)*span < leastFill*size {
				continue
			}
			for i := range stripSteps {
				h := head{left + float32(i)*step, y, size}
				if likeness := s.likeness(h); likeness > climbLikeness {
					f.sightings = append(f.sightings, sighting{h, likeness})
				}
			}
		}
	}
}

func (f *Finder) admit(seen sighting) {
	i := slices.IndexFunc(f.figures, func(figure Figure) bool { return f.lasting.same(figure.head, seen.head) })
	switch {
	case i >= 0:
		figure := &f.figures[i]
		if seen.likeness > max(betterBy*max(f.lasting.likeness(figure.head), f.brief.likeness(figure.head)), figure.likeness) {
			figure.head = seen.head
		}
	case seen.likeness > startLikeness && f.brief.stirs(seen.head):
		f.lastID++
		f.figures = append(f.figures, Figure{ID: f.lastID, head: seen.head, likeness: seen.likeness})
	}
}

// prune drops the figures that have faded, or are part of a likelier one, and leaves the likeliest first.
func (f *Finder) prune() {
	for i := range f.figures {
		figure := &f.figures[i]
		figure.Likeness = float64(figure.own())
		if slices.ContainsFunc(f.figures, func(owner Figure) bool {
			return owner.own() > ownerShare*figure.own() && f.lasting.onBody(figure.head, owner.head) && !figure.before(&owner)
		}) {
			figure.Likeness *= bodyDiscount
		}
	}
	slices.SortStableFunc(f.figures, func(a, b Figure) int { return cmp.Compare(b.Likeness, a.Likeness) })
	kept := f.figures[:0]
	for _, figure := range f.figures {
		repeated := slices.ContainsFunc(kept, func(other Figure) bool { return f.lasting.same(other.head, figure.head) })
		// A screen is kept, marked down, or it would be found afresh as a person.
		known := figure.Likeness > keepLikeness || figure.signs.flicker > screenFlicker && figure.likeness > startLikeness
		if known && !figure.signs.gone() && !repeated && len(kept) < MaxFigures {
			kept = append(kept, figure)
		}
	}
	f.figures = kept
}
