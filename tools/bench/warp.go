package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/picture"
)

const (
	// sensorNoise, in grey levels, is added to each picture, so that no two are the same at rest.
	sensorNoise = 1.5
	// leastShown is the change in a pixel, in grey levels, that noise does not explain: four standard deviations.
	leastShown = 4 * math.Sqrt2 * sensorNoise
)

// warp moves and turns a round patch of a picture, about the size of a seated person. Lengths are in pixels.
type warp struct {
	centre, shift r2.Vec
	radius, angle float64
}

// newWarp draws a warp that shifts by up to most pixels.
func newWarp(rng *rand.Rand, most float64) warp {
	length := most * (0.5 + rng.Float64()/2)
	return warp{
		centre: r2.Vec{X: picture.Width * (0.2 + 0.6*rng.Float64()), Y: picture.Height * (0.3 + 0.4*rng.Float64())},
		shift:  r2.Rotate(r2.Vec{X: length}, 2*math.Pi*rng.Float64(), r2.Vec{}),
		radius: 20 + 20*rng.Float64(), angle: length * (rng.Float64() - 0.5) / 50,
	}
}

// at returns how far a pixel moves, and whether it is in the patch.
func (w warp) at(pixel int) (r2.Vec, bool) {
	from := r2.Sub(r2.Vec{X: float64(pixel % picture.Width), Y: float64(pixel / picture.Width)}, w.centre)
	if r2.Norm(from) >= w.radius {
		return r2.Vec{}, false
	}
	return r2.Add(w.shift, r2.Sub(r2.Rotate(from, w.angle, r2.Vec{}), from)), true
}

// undo returns the picture at time t that the warp would turn into pic.
func (w warp) undo(pic *picture.Picture, t float64, rng *rand.Rand) *picture.Picture {
	out := picture.New(t, pic.Aspect)
	luma := func(x, y float64) float64 {
		return float64(pic.Image.Y[min(max(int(y), 0), picture.Height-1)*picture.Width+min(max(int(x), 0), picture.Width-1)])
	}
	for i := range out.Image.Y {
		move, _ := w.at(i)
		x, y := float64(i%picture.Width)+move.X, float64(i/picture.Width)+move.Y
		fx, fy := x-math.Floor(x), y-math.Floor(y)
		value := (1-fy)*((1-fx)*luma(x, y)+fx*luma(x+1, y)) + fy*((1-fx)*luma(x, y+1)+fx*luma(x+1, y+1))
		out.Image.Y[i] = uint8(min(max(math.Round(value+sensorNoise*rng.NormFloat64()), 0), 255))
	}
	return out
}

// trial is three pictures. The warp leads from the middle one to either of the others.
type trial struct {
	warp
	pictures [3]*picture.Picture
}

func newTrial(still *picture.Picture, most float64, rng *rand.Rand) trial {
	w, rest := newWarp(rng, most), warp{}
	return trial{w, [3]*picture.Picture{rest.undo(still, 0.1, rng), w.undo(still, 0.2, rng), rest.undo(still, 0.3, rng)}}
}

// score sums a method's results: its CPU time for a field of flow, in milliseconds, and its
// endpoint error, in pixels, over the whole patch and over the pixels in which the motion shows.
type score struct{ time, patch, shown mean }

func (s *score) add(t trial, seconds float64, flow func(pixel int) r2.Vec) {
	s.time.add(1000 * seconds)
	for i, middle := range t.pictures[1].Image.Y {
		if move, inside := t.at(i); inside {
			miss := r2.Norm(r2.Sub(flow(i), move))
			s.patch.add(miss)
			if math.Abs(float64(middle)-float64(t.pictures[2].Image.Y[i])) > leastShown {
				s.shown.add(miss)
			}
		}
	}
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m *mean) value() float64 { return m.sum / m.count }
