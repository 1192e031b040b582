package figure

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/internal/vision/head"
	"talkerd/picture"
)

const (
	// A template that differs by more than hiddenMismatch has lost its head, which then coasts.
	hiddenMismatch = 0.55
	// The gains are how much of a new measurement a track takes on.
	velocityGain, placeGain, slowGain = 0.4, 0.7, 0.25
	// A detection is placeSigma head widths from its track, and further by strayRate for each second
	// that it has not been seen and by as much as it may have walked. Its size is good to sizeSigma,
	// as a logarithm, and the colours of its chest to colourSigma levels.
	placeSigma, strayRate, sizeSigma, colourSigma = 0.4, 0.5, 0.25, 14
	// In head widths: half the width of a body, and how far below the middle of the head lie the lap, the knees and the feet.
	bodyHalfWidth, lap, knees, feet = 1.45, 3.5, 5, 7.6
)

// Figure is a person in the picture.
type Figure struct {
	// ID stays while the body is followed, and is never reused. Someone who leaves and returns gets another.
	ID int
	// Head bounds the head, and Body the head and trunk, with the legs of someone who stands. Either may reach beyond the picture.
	Head, Body picture.Box
	// Shift is how far the head has moved since the last picture, in pixels.
	Shift r2.Vec
	// Standing is the log odds that they stand.
	Standing float64
	// Hidden says that something is before the head, whose place is then a prediction.
	Hidden bool
}

// Trunk returns where the shoulders, chest and gesturing hands are.
func (f *Figure) Trunk() picture.Box { return f.Head.Part(-1.1, 1.2, 2.1, 3.6) }

// Share returns the log-likelihood ratio that a map of evidence, which may be nil, is the figure's: 0 if none of it lies on them.
func (f *Figure) Share(m *picture.Map) float64 {
	// The trunk counts for half, since a neighbour's hands may be there. strayShare of a map lies on anyone by chance.
	const strayShare = 0.05
	if m == nil {
		return 0
	}
	on := m.SumIn(f.Head.Part(-0.4, -0.2, 1.4, 1.2)) + m.SumIn(f.Trunk())/2
	return math.Log1p(on / (float64(vec.Sum(m.V)) + 1e-4) / strayShare)
}

// A track follows what may be a person.
type track struct {
	// id is 0 until the track is confirmed.
	id   int
	head head.Head
	// shift is the latest move of the head, in cells, and velocity is in cells a second.
	shift, velocity r2.Vec
	template        template
	colours         colours
	// score is the log-likelihood ratio that this is a person, and standing the log odds that they stand.
	score, standing float64
	detections      int
	// missed is the seconds between the head's last detection and the detector's last run.
	missed float64
	// hidden says that the template has lost the head, and stirred that it has moved since the detector last ran.
	hidden, stirred bool
}

// follow moves the track on by dt seconds, to where its template fits the view.
func (t *track) follow(view *change.View, dt float64) {
	from := t.head
	ahead := head.Head{X: from.X + dt*t.velocity.X, Y: from.Y + dt*t.velocity.Y, Size: from.Size}
	if view.Change.SumIn(from.Box(view.Aspect)) < 1 && !t.hidden {
		t.shift, t.velocity = r2.Vec{}, r2.Scale(1-velocityGain, t.velocity)
		return
	}
	found, mismatch := t.template.search(view, ahead, from)
	if t.hidden = mismatch > hiddenMismatch; t.hidden {
		t.head, t.shift = ahead, r2.Vec{}
		t.velocity = r2.Scale(math.Exp(-dt/2), t.velocity)
		return
	}
	t.head, t.shift, t.stirred = found, r2.Vec{X: found.X - from.X, Y: found.Y - from.Y}, true
	t.velocity = r2.Add(t.velocity, r2.Scale(velocityGain, r2.Sub(r2.Scale(1/dt, t.shift), t.velocity)))
}

// speed is in head widths a second.
func (t *track) speed() float64 { return r2.Norm(t.velocity) / t.head.Size }

// cost returns the negative log likelihood that seen is this track's head, up to a constant: by place and
// size, and by colour. Both have heavy tails, since anyone may set off, and a hand or a neighbour may hide a chest.
func (t *track) cost(seen *sighting) (place, colour float64) {
	spread := placeSigma + strayRate*t.missed + t.speed()*(0.1+t.missed/2)
	off := math.Hypot(seen.X-t.head.X, seen.Y-t.head.Y) / t.head.Size / spread
	size := math.Log(seen.Size/t.head.Size) / sizeSigma
	for i, level := range seen.colours {
		colour += (level - t.colours[i]) * (level - t.colours[i]) / (colourSigma * colourSigma)
	}
	student := func(square float64) float64 { return 3 * math.Log1p(square/4) } // with four degrees of freedom
	return 2*math.Log(spread/placeSigma) + student(off*off) + size*size/2, student(colour)
}

// correct takes in a detection of the head.
func (t *track) correct(view *change.View, seen *sighting) {
	t.detections++
	gain, slow := placeGain, max(slowGain, 1/float64(t.detections))
	if t.hidden || t.missed > 0 || t.detections == 1 {
		gain = 1
	}
	t.head.X += gain * (seen.X - t.head.X)
	t.head.Y += gain * (seen.Y - t.head.Y)
	t.head.Size += slow * (seen.Size - t.head.Size)
	t.standing += max(slow, velocityGain) * (seen.Standing - t.standing)
	for i, level := range seen.colours {
		t.colours[i] += slow / 2 * (level - t.colours[i])
	}
	t.template.take(view, t.head)
	t.missed, t.hidden = 0, false
}

func (t *track) figure(aspect float64) Figure {
	box := t.head.Box(aspect)
	middle, wide, tall := box.Centre(), t.head.Size/change.Width, t.head.Size/change.Width*aspect
	bottom := lap
	switch {
	case t.standing > 1:
		bottom = feet
	case middle.Y+(knees+1)*tall > 1: // a close shot, which the body fills to its foot
		bottom = knees
	}
	return Figure{
		ID: t.id, Head: box, Body: picture.Box{middle.X - bodyHalfWidth*wide, middle.Y - 0.8*tall, middle.X + bodyHalfWidth*wide, middle.Y + bottom*tall},
		Shift: r2.Scale(picture.Width/change.Width, t.shift), Standing: t.standing, Hidden: t.hidden,
	}
}
