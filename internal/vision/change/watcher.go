// Package change is the first look at each picture. Pictures go in; out come
// their brightness at half size, where they changed by more than the camera's
// noise, and whether a change of the whole picture makes that meaningless.
package change

import (
	"talkerd/internal/dsp/vec"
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
	tremorMargin = 2
	// drift is how much of an unremarked change the reference takes up with each
	// picture. Keeping the rest lets a slow sway add up until it is noticed.
	drift = 0.1
	// It takes up swayDrift more for each cell that the picture has shifted, since the errors of allowing for that add up too.
	swayDrift = 6
	// A hand or a loose mount sways the picture to and fro, which is allowed for up to mostShift cells
	// a picture. It is a pan once the shifts of the last second, each fading by travelKeep, add up to mostTravel cells.
	mostShift, travelKeep, mostTravel = 0.9, 0.9, 3
	// settleSeconds is how long a fault outlasts its cause, while exposure and the mount come to rest.
	settleSeconds = 1
)

// View is a picture as first seen. It is valid until the next is.
type View struct {
	*picture.Picture
	// Aspect is the width of the view over its height. It starts as the picture's claim, which the caller may correct.
	Aspect float64
	// Luma is the brightness, from 0 to 255.
	Luma *picture.Map
	// Change is how surely something has just moved at each place, from 0 to 1. It is all zero during a fault.
	Change *picture.Map
	// Still says that nothing has changed for certain.
	Still bool
	// Fault is why motion cannot be trusted now, or empty.
	Fault string
	// Displaced says that the camera has just moved, so that what was learned of places in the picture is void.
	Displaced bool
}

// Watcher compares each picture with those before it.
type Watcher struct {
	view View
	// across and down are the brightness's gradient in grey levels a cell, and gap its excess over reference.
	reference, across, down, gap []float32
	edges                        []edge
	travel                       shift
	started                      bool
	faultUntil                   float64
}

// NewWatcher returns a Watcher that has seen nothing.
func NewWatcher() *Watcher {
	const n = Width * Height
	return &Watcher{
		view:      View{Luma: picture.NewMap(Width, Height), Change: picture.NewMap(Width, Height)},
		reference: make([]float32, n), across: make([]float32, n), down: make([]float32, n), gap: make([]float32, n),
	}
}

// Look takes in the next picture.
func (w *Watcher) Look(p *picture.Picture) *View {
	view, luma := &w.view, w.view.Luma.V
	view.Picture, view.Aspect = p, p.Aspect
	p.ShrinkLuma(view.Luma)
	if !w.started {
		copy(w.reference, luma)
		w.started = true
	}
	fault := w.compare()
	view.Displaced = fault == CameraMoves && view.Fault != LightChange && view.Fault != TooDark
	if fault != "" {
		view.Fault, w.faultUntil = fault, p.T+settleSeconds
	} else if p.T >= w.faultUntil {
		view.Fault = ""
	}
	if view.Fault != "" {
		copy(w.reference, luma)
		clear(view.Change.V)
	}
	view.Still = vec.Max(view.Change.V) < 1
	return view
}

// compare allows for the light and for a slight shake of the camera, and marks what else has changed. It returns any fault.
func (w *Watcher) compare() string {
	luma := w.view.Luma.V
	gain, fault := surveyLight(luma, w.reference)
	if fault != "" {
		return fault
	}
	vec.Scale(w.reference, w.reference, gain)
	vec.Sub(w.gap, luma, w.reference)
	picture.Gradient(w.across, w.down, w.view.Luma)
	noise := w.probe()
	camera := measureShake(w.edges)
	w.travel = shift{travelKeep*w.travel.x + camera.shift.x, travelKeep*w.travel.y + camera.shift.y}
	if camera.moves || camera.shift.length() > mostShift || w.travel.length() > mostTravel {
		return CameraMoves
	}
	if camera.shift != (shift{}) {
		vec.AddScaled(w.reference, w.across, camera.shift.x)
		vec.AddScaled(w.reference, w.down, camera.shift.y)
		vec.Sub(w.gap, luma, w.reference)
	}
	w.markChanges(noise, camera)
	return ""
}

// probe collects the edges, and returns the median change in grey levels.
func (w *Watcher) probe() (noise float32) {
	const noiseRange = 16 // grey levels
	var gaps histogram
	w.edges = w.edges[:0]
	for y := 1; y < Height-1; y += probeStep {
		for x := 1; x < Width-1; x += probeStep {
			i := y*Width + x
			gaps.add(vec.Magnitude(w.gap[i]) / noiseRange)
			if slope := vec.Magnitude(w.across[i]) + vec.Magnitude(w.down[i]); slope >= edgeSlope {
				tile := y*tilesDown/Height*tilesAcross + x*tilesAcross/Width
				w.edges = append(w.edges, edge{tile, w.gap[i], w.across[i], w.down[i], slope})
			}
		}
	}
	return max(noiseRange*gaps.quantile(0.5), leastNoise)
}

// markChanges fills the view's Change and brings the reference up to date. It overwrites the gradient.
func (w *Watcher) markChanges(noise float32, camera shake) {
	change, scratch := w.view.Change.V, w.across
	vec.Abs(scratch, w.across)
	vec.Abs(w.down, w.down)
	vec.Add(scratch, scratch, w.down)
	vec.Affine(scratch, scratch, tremorMargin*camera.tremor, noiseMargin*noise)
	vec.Abs(change, w.gap)
	vec.Div(change, change, scratch)
	vec.Affine(change, change, 1, -1)
	vec.Clamp(change, change, 0, 1)
	taken := min(drift+swayDrift*camera.shift.length(), 1)
	vec.Affine(scratch, change, 1-taken, taken)
	vec.MulAdd(w.reference, scratch, w.gap)
}
