package simulator

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/rig/simulator/acoustics"
	"talkerd/internal/rig/simulator/noise"
	"talkerd/internal/rig/simulator/render"
)

const (
	seatedMouth, standingMouth = 1.2, 1.55 // metres
	paceHertz                  = 0.9       // strides a second

	// Gestures start before the words and outlast them, by these many seconds.
	gestureLead, gestureTrail = 0.25, 0.4
)

// Where a hand is, from its shoulder: metres forwards, outwards and up.
var (
	hanging  = r3.Vec{X: 0.06, Y: 0.04, Z: -0.52}
	onTable  = r3.Vec{X: 0.36, Y: -0.06, Z: -0.23}
	gesture  = r3.Vec{X: 0.3, Y: 0.03, Z: -0.14}
	touching = r3.Vec{X: 0.14, Y: -0.13, Z: 0.1} // the chin
)

// An actor is a person being played.
type actor struct {
	*Person
	*speaker
	scene *Scene
	seed  uint64
}

// wander returns the actor's own smooth noise number n, which changes course hertz times a second.
func (a *actor) wander(n uint64, hertz, t float64) float64 {
	return noise.Line(a.seed+n, hertz*t+noise.Hash(a.seed, int(n), 1))
}

// spell returns a gate, from 0 to 1, that is open for a few seconds at a time, for about a share of the time.
func (a *actor) spell(n uint64, share, t float64) float64 {
	return noise.Ease(0.5 + 4*(a.wander(n, 0.4, t)+1.4*(share-0.5)))
}

// engaged returns how far the actor's body is given to speaking, from 0 to 1.
func (a *actor) engaged(t float64) float64 {
	const ramp = 0.4 // seconds
	t, most := a.scene.looped(t), 0.0
	for _, talk := range a.Talks {
		most = max(most, noise.Ease((t-talk.Start+gestureLead)/ramp)*noise.Ease((talk.End+gestureTrail-t)/ramp))
	}
	return most
}

// body returns the actor's trunk and head at t, on which the sound depends.
func (a *actor) body(t float64) render.Figure {
	s := a.stance(a.scene.looped(t))
	f := render.Figure{
		Look: a.seed, Dress: a.Dress, Place: s.place, Facing: s.facing, Gaze: s.facing, Seated: s.seated,
		Mouth:  r3.Vec{X: s.place.X, Y: s.place.Y, Z: noise.Mix(standingMouth, seatedMouth, s.seated) + a.Taller},
		Stride: 0.25 * s.walking * math.Sin(2*math.Pi*paceHertz*t),
	}
	if f.Dress == 0 {
		f.Dress = a.seed
	}
	if a.Habit == Still {
		return f
	}
	engaged := a.engaged(t)
	forward, aside := 0.05*a.wander(1, 0.12, t)+0.02*engaged*a.wander(2, 1, t), 0.04*a.wander(3, 0.15, t)+0.015*engaged*a.wander(4, 1.1, t)
	switch a.Habit {
	case Swivels:
		swing := (1 - engaged) * (1 - s.walking) * a.spell(5, 0.8, t) * math.Sin(2*t+3*a.wander(6, 0.2, t))
		f.Facing, aside = f.Facing+28*swing, aside+0.07*swing
	case Fidgets:
		restless := a.spell(5, 0.5, t)
		forward, aside = forward+0.06*restless*a.wander(6, 0.8, t), aside+0.07*restless*a.wander(7, 0.8, t)
	case TakesNotes:
		forward += 0.08 * (1 - engaged) * s.seated
	case Attentive, Still:
	}
	f.Mouth = along(along(f.Mouth, s.facing, forward), s.facing+90, aside)
	f.Gaze = f.Facing + 30*a.wander(8, 0.25, t) + 14*engaged*a.wander(9, 1.2, t)
	return f
}

// pose returns where the actor's voice comes from at t.
func (a *actor) pose(t float64) acoustics.Pose {
	f := a.body(t)
	return acoustics.Pose{Position: f.Mouth, Facing: f.Gaze, Directional: true}
}

// figure returns the whole actor at t, which must lie within the speech played so far.
func (a *actor) figure(t float64) render.Figure {
	f := a.body(t)
	engaged, stress := a.engaged(t), a.loudness(t, 0.24)
	f.Jaw = min(a.loudness(t, 0.04), 1)
	for i, side := range []float64{1, -1} {
		f.Hands[i] = mix(hanging, onTable, f.Seated)
		f.Hands[i].X -= 0.7 * side * f.Stride
	}
	if a.Habit == Still {
		return f
	}
	f.Nod = 0.16*engaged*(stress-0.7) + 0.15*(1-engaged)*a.spell(10, 0.12, t)*math.Sin(11*t)
	f.Mouth.Z -= 0.06 * f.Nod

	for i := range f.Hands {
		n := uint64(20 + 10*i)
		idle := a.idleHand(f.Hands[i], i, t)
		// Hands rest for part of each turn, the second more than the first, and beat on stresses.
		raised := engaged * a.spell(n, (0.85-0.3*float64(i))*(1-a.Reserve)-0.3*a.Reserve, t)
		wave := r3.Vec{X: 0.07 * a.wander(n+1, 1.7, t), Y: 0.13 * a.wander(n+2, 1.9, t), Z: 0.08*a.wander(n+3, 2.1, t) + 0.07*(stress-0.5)}
		f.Hands[i] = mix(mix(idle, f.Hands[i], engaged), r3.Add(gesture, wave), raised)
	}
	return f
}

// idleHand returns where a listener's habit takes a hand from its rest.
func (a *actor) idleHand(rest r3.Vec, hand int, t float64) r3.Vec {
	n := uint64(40 + 10*hand)
	switch {
	case a.Habit == TakesNotes && hand == 1:
		return r3.Add(rest, r3.Scale(a.spell(n, 0.85, t), r3.Vec{X: 0.03 * math.Sin(17*t), Y: 0.08*a.wander(n+1, 1, t) + 0.025*math.Sin(13*t)}))
	case a.Habit == Fidgets:
		return mix(rest, r3.Add(touching, r3.Vec{Y: 0.06 * a.wander(n+1, 2, t), Z: 0.07 * a.wander(n+2, 2, t)}), a.spell(n, 0.3, t))
	default:
		return mix(rest, touching, a.spell(n, 0.02, t))
	}
}

func mix(a, b r3.Vec, share float64) r3.Vec { return r3.Add(a, r3.Scale(share, r3.Sub(b, a))) }
