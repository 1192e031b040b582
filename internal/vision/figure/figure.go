package figure

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// A followed head moves by followStep of its width in each round of a climb.
	followStep = 0.13
	// placeGain, paceGain and sizeGain are how much of each picture's finding a figure takes on.
	placeGain, paceGain, sizeGain = 0.7, 0.4, 0.15
	// A figure's likeness follows its head's over about two seconds, or over
	// about a minute while it only fades because its owner keeps still.
	likenessGain, stillGain = 0.05, 0.002
	// A finding of less than lostShare of the figure's likeness is something else, and does not move it.
	lostShare = 0.6
	// stillLevels is the mean change of brightness within which a head is as it was.
	stillLevels = 10
	// settledAge is how many pictures old a figure must be to be kept through stillness.
	settledAge = 10
	// In head widths: half a body's width with its gestures, and how far it reaches above the head's centre.
	bodyHalfWidth, bodyAbove = 1.35, 0.75
	// In head widths below the head's centre: the lap of someone seated, their
	// knees, and the shins and feet of someone who stands.
	lap, knees, shins, feet = 3, 4.4, 6, 7.2
	// A nearer head is at least nearerSize of the one behind, with a clearOutline that a hand lacks.
	nearerSize, clearOutline = 0.9, 0.63
	// Or it is largerSize of that one, which no hand is, and to one side, which no trunk is.
	largerSize = 1.4
	// Someone stands once their head has gone walkedWidths in about a second, over shins that are
	// legsSeen filled, and until it has sunk by sittingDrop. Mere motion down there may be somebody else's.
	walkedWidths, walkKeep, legsSeen, sittingDrop = 1, 0.9, 0.25, 1.2
)

// Figure is a person in the picture.
type Figure struct {
	// ID stays with the figure, and is never reused. It is not an identity: someone who leaves and returns gets another.
	ID int
	// Head bounds the head, and Body the head, trunk and gestures, with the legs
	// of someone who stands. Either may reach beyond the picture.
	Head, Body picture.Box
	// Likeness is how much the figure has looked like a person: 0.3 is doubtful, and 1 is clear.
	Likeness float64

	head      head
	likeness  float32
	age, pace float32 // in pictures, and cells a picture to the right
	look      look
	signs     signs
	walked    float32 // cells to the right, of late
	standing  bool
	stoodAt   float32 // row of the head
	// outline is the head's roundness of late.
	outline float32
}

// Idle reports whether the figure has kept too still of late to be talking.
func (f *Figure) Idle() bool { return f.signs.idle > idlePictures }

// Face returns the head with a margin, for evidence that is coarser than its box.
func (f *Figure) Face() picture.Box { return f.Head.Part(-0.3, -0.2, 1.3, 1.1) }

// Trunk returns where the shoulders, chest and gesturing hands are.
func (f *Figure) Trunk() picture.Box { return f.Head.Part(-0.9, 1.1, 1.9, 3.2) }

// follow moves the figure with its head. One that has stopped moving fades from
// the silhouettes, and is kept for as long as its place looks the same.
func (f *Figure) follow(lasting, brief *scene) {
	found, likeness := lasting.climb(f.head, followStep, 1)
	if h, l := brief.climb(head{f.head.x + f.pace, f.head.y, f.head.size}, followStep, 3); l > likeness {
		found, likeness = h, l
	}
	f.age++
	f.signs.watch(brief, f.head, f.age)
	young := 1 / (f.age + 1)
	gain := max(young, likenessGain)
	if likeness < f.likeness && f.age > settledAge && f.look.gap(lasting.brightness(f.head)) < stillLevels {
		gain = stillGain
	}
	f.likeness += gain * (likeness - f.likeness)
	if likeness < max(lostShare*f.likeness, keepLikeness) {
		f.pace = 0
		return
	}
	f.pace += paceGain * (found.x - f.head.x - f.pace)
	f.head.x += placeGain * (found.x - f.head.x)
	f.head.y += placeGain * (found.y - f.head.y)
	f.head.size += max(young, sizeGain) * (found.size - f.head.size)
	f.look = lasting.brightness(f.head)
	f.outline += max(young, likenessGain) * (lasting.roundness(f.head) - f.outline)
}

// own returns the likeness, less the doubt that youth and flicker leave.
func (f *Figure) own() float32 {
	return f.likeness * (f.age + youthPictures) / (f.age + 2*youthPictures) * f.signs.steadiness()
}

// before reports whether f, which overlaps other's body, is a nearer head and no part of that body.
func (f *Figure) before(other *Figure) bool {
	size, aside := f.head.size/other.head.size, vec.Magnitude(f.head.x-other.head.x) > other.head.size
	return size > largerSize && aside || size > nearerSize && f.outline > clearOutline
}

// frame sets Head and Body.
func (f *Figure) frame(s *scene) {
	h, tall := f.head, f.head.size*s.stretch
	box := func(half, top, bottom float32) picture.Box {
		return picture.Box{
			float64(h.x-half*h.size) / width, float64(h.y+top*tall) / height,
			float64(h.x+half*h.size) / width, float64(h.y+bottom*tall) / height,
		}
	}
	f.walked = walkKeep*f.walked + f.pace
	if vec.Magnitude(f.walked) > walkedWidths*h.size && s.mean(h.x-h.size, h.y+shins*tall, h.x+h.size, h.y+feet*tall, 0) > legsSeen {
		f.standing, f.stoodAt = true, h.y
	} else if h.y > f.stoodAt+sittingDrop*tall {
		f.standing = false
	}
	bottom := float32(lap)
	switch {
	case f.standing:
		bottom = feet
	case h.y < height/2 && h.y+(knees+1)*tall > height: // a close shot, which the body fills to its foot
		bottom = knees
	}
	f.Head, f.Body = box(0.5, -headShape/2, headShape/2), box(bodyHalfWidth, -bodyAbove, bottom)
}
