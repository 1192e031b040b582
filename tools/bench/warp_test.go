package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/picture"
)

func TestTheFlowOfAWarpedTextureIsFarNearerItsTruthThanRestIs(t *testing.T) {
	still := picture.New(0, 16.0/9)
	for i := range still.Image.Y {
		x, y := float64(i%picture.Width), float64(i/picture.Width)
		still.Image.Y[i] = uint8(128 + 50*math.Sin(x/4+y/9) + 50*math.Sin(y/3-x/11))
	}
	only := newTrial(still, 3, rand.New(rand.NewPCG(1, 1)))
	var rest score
	rest.add(only, 0, func(int) r2.Vec { return r2.Vec{} })
	if ours := ownFlow([]trial{only}); !(ours.shown.value() < rest.shown.value()/4) {
		t.Errorf("the flow misses by %.2f pixels, and rest by %.2f", ours.shown.value(), rest.shown.value())
	}
}
