package cca_test

import (
	"fmt"
	"math"

	"talkerd/cca"
	"talkerd/internal/vision/change"
	"talkerd/picture"
)

// Two striped patches bob up and down. The left one moves with the loudness; the right one moves further, to another rhythm.
func Example() {
	left, right := picture.Box{0.15, 0.3, 0.35, 0.7}, picture.Box{0.65, 0.3, 0.85, 0.7}
	loudness := func(t float64) float64 { return math.Sin(13*t) * math.Sin(2.3*t) }
	watcher, correlator := change.NewWatcher(), cca.NewCorrelator()
	for n := 1; n <= 100; n++ {
		t := float64(n) / 10
		for hop := 4; hop >= 0; hop-- {
			var mfcc [10]float32
			mfcc[0] = float32(15 * loudness(t-0.02*float64(hop+1)))
			correlator.Hear(mfcc[:])
		}
		pic := picture.New(t, 16.0/9)
		stripes(pic, picture.Box{0, 0, 1, 1}, 0)
		stripes(pic, left, loudness(t))
		stripes(pic, right, 2*math.Sin(7*t))
		correlator.See(watcher.Look(pic), 0)
	}
	heat := correlator.Heat()
	fmt.Println("the left is hotter:", heat.SumIn(left) > heat.SumIn(right))
	fmt.Printf("trust: %.1f\n", correlator.Trust())
	// Output:
	// the left is hotter: true
	// trust: 1.0
}

// stripes fills part of a picture with a pattern that has sunk by some pixels.
func stripes(pic *picture.Picture, box picture.Box, sunk float64) {
	for y := int(box[1] * picture.Height); y < int(box[3]*picture.Height); y++ {
		for x := int(box[0] * picture.Width); x < int(box[2]*picture.Width); x++ {
			pic.Image.Y[y*picture.Width+x] = uint8(128 + 50*math.Sin((float64(y)-sunk)/3) + 30*math.Sin(float64(x)/3))
		}
	}
}
