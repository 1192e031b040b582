// Package change is the first look at each picture. Pictures go in; out come
// their brightness at half size, where they changed by more than the camera's
// noise, and whether a change of the whole picture makes that meaningless.
package change

import (
	"talkerd/internal/vec"
	"talkerd/picture"
)

// Width and Height are the size of a View's maps.
const (
	Width  = picture.Width / 2
	Height = picture.Height / 2
)

// The reasons why motion cannot be trusted, as users read them.
const (
	TooDark     = "the picture is too dark"
	LightChange = "the light is changing"
	CameraMoves = "the whole picture is moving"
)

const (
	// A change starts to count at noiseMargin times the median change, about
	// 2.7 standard deviations, and is certain at twice that.
	noiseMargin = 4
	// leastNoise, in grey levels, stands in for the median where a codec has
	// frozen the background, whose noise then comes in bursts at key frames.
	leastNoise = 0.4
	// tremorMargin times the slight shake of the whole picture is no motion either.
	tremorMargin = 3
	// drift is how much of an unremarked change the reference takes up with each
	// picture. Keeping the rest lets a slow sway add up until it is noticed.
	drift = 0.1
	// settleSeconds is how long a fault outlasts its cause, while exposure and the mount come to rest.
	settleSeconds = 1
)

// View is a picture as first seen. It is valid until the next is.
type View struct {
	*picture.Picture
	// Luma is the brightness, from 0 to 255.
	Luma *picture.Map
	// Change is how surely something has just moved at each place, from 0 to 1. It is all zero during a fault.
	Change *picture.Map
	// Fault is why motion cannot be trusted now, or empty.
	Fault string
	// Displaced says that the camera has just moved, so that what was learned of places in the picture is void.
	Displaced bool
}

// Watcher compares each picture with those before it.
type Watcher struct {
	view                  View
	reference, slope, gap []float32
	started               bool
	faultUntil            float64
}

// NewWatcher returns a Watcher that has seen nothing.
func NewWatcher() *Watcher {
	const n = Width * Height
	return &Watcher{
		view:      View{Luma: picture.NewMap(Width, Height), Change: picture.NewMap(Width, Height)},
		reference: make([]float32, n), slope: make([]float32, n), gap: make([]float32, n),
	}
}

// Look takes in the next picture.
func (w *Watcher) Look(p *picture.Picture) *View {
	view, luma := &w.view, w.view.Luma.V
	view.Picture = p
	p.ShrinkLuma(view.Luma)
	if !w.started {
		copy(w.reference, luma)
		w.started = true
	}
	w.measureSlope()
	whole := survey(luma, w.reference, w.slope)
	view.Displaced = whole.fault == CameraMoves && view.Fault != LightChange && view.Fault != TooDark
	if whole.fault != "" {
		view.Fault, w.faultUntil = whole.fault, p.T+settleSeconds
	} else if p.T >= w.faultUntil {
		view.Fault = ""
	}
	if view.Fault != "" {
		copy(w.reference, luma)
		clear(view.Change.V)
		return view
	}
	w.markChanges(whole)
	return view
}

// measureSlope sets slope to the brightness's steepness, in grey levels a cell.
func (w *Watcher) measureSlope() {
	luma := w.view.Luma.V
	inner, down := w.slope[Width:len(luma)-Width], w.gap[:len(luma)-2*Width]
	vec.Sub(inner, luma[Width+1:], luma[Width-1:])
	vec.Abs(inner, inner)
	vec.Sub(down, luma[2*Width:], luma)
	vec.Abs(down, down)
	vec.Add(inner, inner, down)
	vec.Scale(inner, inner, 0.5)
}

// markChanges fills the view's Change and brings the reference up to date. It overwrites slope.
func (w *Watcher) markChanges(whole overall) {
	change, scratch := w.view.Change.V, w.slope
	vec.Scale(w.reference, w.reference, whole.gain)
	vec.Sub(w.gap, w.view.Luma.V, w.reference)
	vec.Affine(scratch, w.slope, tremorMargin*whole.tremor, noiseMargin*whole.noise)
	vec.Abs(change, w.gap)
	vec.Div(change, change, scratch)
	vec.Affine(change, change, 1, -1)
	vec.Clamp(change, change, 0, 1)
	vec.Affine(scratch, change, 1-drift, drift)
	vec.MulAdd(w.reference, scratch, w.gap)
}
