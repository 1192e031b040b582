package daemon

import (
	"math/rand/v2"
	"testing"

	"talkerd/picture"
)

func TestOnlyAPictureThatCannotBeLiveIsFrozen(t *testing.T) {
	for name, c := range map[string]struct {
		levels           int // over which each pixel varies
		speaking, frozen bool
	}{
		"one picture repeated":              {1, false, true},
		"one picture coded afresh, in talk": {5, true, true},
		"an empty room":                     {5, false, false},
		"a live picture, in talk":           {60, true, false},
	} {
		var s stillness
		random := rand.New(rand.NewPCG(1, 1))
		for range 360 {
			pic := picture.New(0, 1)
			for i := range pic.Image.Y {
				pic.Image.Y[i] = byte(100 + random.IntN(c.levels))
			}
			s.see(pic, c.speaking)
		}
		if s.frozen() != c.frozen {
			t.Errorf("%s: frozen is %v", name, s.frozen())
		}
		if s.see(picture.New(0, 1), c.speaking); s.frozen() {
			t.Errorf("%s: it is still frozen after a change", name)
		}
	}
}

func TestAnEmptyRoomThatChangesOnlyAtKeyframesIsNotFrozen(t *testing.T) {
	var s stillness
	for keyframe := range 3 {
		pic := picture.New(0, 1)
		pic.Image.Y[0] = byte(keyframe)
		for range 300 {
			if s.see(pic, false); s.frozen() {
				t.Fatal("a camera with a keyframe every 30 s is called frozen")
			}
		}
	}
}
