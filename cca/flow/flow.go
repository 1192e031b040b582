// Package flow estimates dense optical flow. Pictures' brightness and where it
// changed go in; out come the flow from the last picture but one forward to the
// last and backward to the one before: U⁺ and U⁻ of D'Arca, Robertson and
// Hopgood (2014), equation 1.
//
// The method is Lucas and Kanade's, from coarse to fine, with one vector for
// each cell of two by two pixels. Both directions share the middle picture's
// gradients, and cells where nothing changed are skipped.
package flow

import (
	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// levels of the pyramid follow about twelve pixels a picture, a quick hand near the camera.
	levels = 4
	// leastChange is the mean change round a cell below which it is at rest: one noisy pixel does not reach it.
	leastChange = 0.05
	// leastNeighbours is the share of a coarse cell's window that must move for it to be estimated.
	// A quick edge changes only a thin band, and needs what lies beside it to be found again.
	leastNeighbours = 0.1
)

// Field is a displacement for each cell, in pixels of the pictures given: X to the right, Y down.
type Field struct{ X, Y *picture.Map }

func newField(w, h int) Field { return Field{picture.NewMap(w, h), picture.NewMap(w, h)} }

func (f Field) clear() {
	clear(f.X.V)
	clear(f.Y.V)
}

// Estimator follows a stream of pictures.
type Estimator struct {
	// Forward and Backward are zero outside Moving.
	Forward, Backward Field
	// Moving lists the cells that changed into or out of the middle picture, in rising order.
	Moving []int32

	pictures [3]*pyramid // oldest first
	held     int
	changes  [2]*picture.Map // into the middle picture and out of it, by cell
	levels   [levels]*level
	halver   *halver
}

// NewEstimator returns the Estimator of pictures of w by h pixels. w is a multiple of 16.
func NewEstimator(w, h int) *Estimator {
	e := &Estimator{halver: newHalver(w, h)}
	for i := range e.pictures {
		e.pictures[i] = newPyramid(w, h)
	}
	for i := range e.changes {
		e.changes[i] = picture.NewMap(half(w), half(h))
	}
	for i, image := range e.pictures[0] {
		e.levels[i] = newLevel(image.W, image.H)
	}
	e.Forward, e.Backward = e.levels[0].flows[0], e.levels[0].flows[1]
	return e
}

// Reset forgets the pictures so far, as after a gap.
func (e *Estimator) Reset() { e.held = 0 }

// Middle returns the brightness of each cell in the picture that the flow starts from.
func (e *Estimator) Middle() *picture.Map { return e.pictures[1][1] }

// Push takes in a picture, and from 0 to 1 how surely each pixel changed since
// the last. It reports whether there is flow, which takes three pictures.
func (e *Estimator) Push(luma, change *picture.Map) bool {
	e.pictures = [3]*pyramid{e.pictures[1], e.pictures[2], e.pictures[0]}
	newest := e.pictures[2]
	copy(newest[0].V, luma.V)
	for i := 1; i < levels; i++ {
		e.halver.halve(newest[i], newest[i-1])
	}
	e.changes[0], e.changes[1] = e.changes[1], e.changes[0]
	e.halver.halve(e.changes[1], change)
	if e.held = min(e.held+1, len(e.pictures)); e.held < len(e.pictures) {
		return false
	}
	if e.findMoving(); len(e.Moving) == 0 {
		e.Forward.clear()
		e.Backward.clear()
		return true
	}
	var coarser *level
	for i := levels - 1; i >= 0; i-- {
		l := e.levels[i]
		l.prepare(e.pictures[1][i], e.halver)
		for direction, target := range [2]*pyramid{e.pictures[2], e.pictures[0]} {
			l.inherit(coarser, direction)
			for range passes[i] {
				l.refine(l.flows[direction], e.pictures[1][i], target[i])
			}
		}
		coarser = l
	}
	return true
}

// passes is how often each level is refined, finest first. The coarse ones cost little and start furthest off.
var passes = [levels]int{1, 1, 2, 2}

// findMoving marks, at each level, the cells that are worth estimating.
func (e *Estimator) findMoving() {
	finest := e.levels[0]
	vec.Add(finest.mask.V, e.changes[0].V, e.changes[1].V)
	finest.window.Apply(finest.mask, finest.mask)
	finest.selectAbove(2 * leastChange)
	e.Moving = finest.cells
	for i := 1; i < levels; i++ {
		l := e.levels[i]
		e.halver.halve(l.mask, e.levels[i-1].mask)
		l.window.Apply(l.mask, l.mask)
		l.selectAbove(leastNeighbours)
	}
}
