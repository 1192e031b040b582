package change

import (
	"math"
	"math/rand/v2"
	"testing"

	"talkerd/picture"
)

// shot is one picture of a patterned wall, in pixels: how far the camera has
// panned, how far a thing in the middle has slid, the light, and the sensor's noise.
type shot struct{ pan, slid, light, noise float64 }

var thing = picture.Box{0.4, 0.3, 0.6, 0.7}

func (s shot) picture(n int) *picture.Picture {
	p, random := picture.New(float64(n)/10, 16.0/9), rand.New(rand.NewPCG(uint64(n), 1))
	var wall, slid [picture.Width]float64
	for x := range wall {
		at := float64(x) + s.pan
		wall[x], slid[x] = math.Sin(at/4)+math.Sin(at/9)/2, 1.5*math.Sin((at-s.slid)/3)
	}
	for y := range picture.Height {
		stripe := 25 * math.Sin(float64(y)/5)
		for x, v := range wall {
			if math.Abs(float64(x)-160) < 28 && math.Abs(float64(y)-90) < 32 {
				v = slid[x]
			}
			p.Image.Y[y*picture.Width+x] = uint8(min(max(s.light*(120+30*v+stripe)+s.noise*random.NormFloat64(), 0), 255))
		}
	}
	return p
}

func TestOnlyWhatMovesIsMarked(t *testing.T) {
	for name, at := range map[string]func(n float64) shot{
		"a clean picture":  func(float64) shot { return shot{light: 1} },
		"a noisy picture":  func(float64) shot { return shot{light: 1, noise: 4} },
		"a passing cloud":  func(n float64) shot { return shot{light: 1 - 0.02*n, noise: 1} },
		"a camera in sway": func(n float64) shot { return shot{pan: 1.2 * math.Sin(n/2), light: 1, noise: 1} },
	} {
		watcher := NewWatcher()
		for n := range 12 {
			s := at(float64(n))
			s.slid = 2 * float64(n)
			view := watcher.Look(s.picture(n))
			on := view.Change.SumIn(thing)
			off := view.Change.SumIn(picture.Box{0.02, 0.02, 0.98, 0.98}) - on
			if n > 0 && (view.Fault != "" || view.Still || on < 200 || off > on/20) {
				t.Errorf("%s, picture %d: %.0f cells change on the thing and %.0f off it; fault %q", name, n, on, off, view.Fault)
			}
		}
	}
}

func TestAChangeOfTheWholePictureIsNamedAndPasses(t *testing.T) {
	for _, c := range []struct {
		during func(n float64) shot
		fault  string
	}{
		{func(float64) shot { return shot{light: 0.1} }, TooDark},
		{func(float64) shot { return shot{light: 0.7} }, LightChange},
		{func(n float64) shot { return shot{light: 1, pan: 1.5 * n} }, CameraMoves},
		{func(n float64) shot { return shot{light: 1, pan: 9 * math.Sin(2*n)} }, CameraMoves},
	} {
		watcher, n := NewWatcher(), 0
		look := func(s shot) *View {
			n++
			return watcher.Look(s.picture(n))
		}
		view := look(shot{light: 1})
		for range 8 {
			view = look(c.during(float64(n)))
		}
		if view.Fault != c.fault || !view.Still {
			t.Errorf("the fault is %q, want %q and no change", view.Fault, c.fault)
		}
		for range 15 {
			view = look(shot{light: 1})
		}
		if view.Fault != "" || !view.Still {
			t.Errorf("1.5 s after %q the fault is %q, and still is %v", c.fault, view.Fault, view.Still)
		}
	}
}

func BenchmarkLook(b *testing.B) {
	watcher, pictures := NewWatcher(), []*picture.Picture{shot{light: 1, noise: 2}.picture(0), shot{slid: 2, light: 1, noise: 2}.picture(1)}
	for i := 0; b.Loop(); i++ {
		watcher.Look(pictures[i%2])
	}
}
