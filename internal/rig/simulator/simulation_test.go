package simulator

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

// channel returns one channel's sound during a span.
func channel(steps []Step, number int, start, end float64) (sound []float32) {
	for _, step := range steps {
		sound = append(sound, step.Block[number-1]...)
	}
	return sound[int(start*Rate):int(end*Rate)]
}

func decibels(x []float32) float64 { return 10 * math.Log10(float64(vec.Dot(x, x))/float64(len(x))) }

// change returns the mean difference in luma between two pictures, within a box.
func change(a, b *picture.Picture, box picture.Box) float64 {
	var sum, count float64
	for y := int(box[1] * picture.Height); y < int(box[3]*picture.Height); y++ {
		for x := int(box[0] * picture.Width); x < int(box[2]*picture.Width); x++ {
			sum += math.Abs(float64(a.Image.YCbCrAt(x, y).Y) - float64(b.Image.YCbCrAt(x, y).Y))
			count++
		}
	}
	return sum / count
}

func TestASeedFixesEveryByte(t *testing.T) {
	scene := Meeting(1, 2, 3)
	first := slices.Collect(scene.Steps())
	if len(first) != 20 || !reflect.DeepEqual(first, slices.Collect(scene.Steps())) {
		t.Error("two plays of one scene differ")
	}
	if scene.Seed++; reflect.DeepEqual(first[15], slices.Collect(scene.Steps())[15]) {
		t.Error("another seed changes nothing")
	}
}

func TestSpeechStandsTheSNROverTheNoise(t *testing.T) {
	scene := NewScene(1, 22)
	scene.SNR, scene.Array = 20, Single(r3.Vec{X: 4, Y: 2, Z: 1.2})
	scene.People = []Person{Seated(2, 2, 0).Talking(2, 22)}
	steps := slices.Collect(scene.Steps())
	if got := decibels(channel(steps, 1, 2, 22)) - decibels(channel(steps, 1, 0, 2)); math.Abs(got-20) > 3 {
		t.Errorf("speech is %.1f dB over the noise, want 20", got)
	}
}

func TestTheFloorStaysWithWhoeverBeganFirst(t *testing.T) {
	scene := NewScene(1, 5)
	outsider := Standing(5, 4, 0).Talking(0, 5)
	outsider.Outsider = true
	scene.People = []Person{Seated(2, 2, 0).Talking(1, 3), Standing(4, 3, 180).Talking(1.5, 1.9).Talking(2.8, 4), outsider}
	steps := slices.Collect(scene.Steps())
	for step, want := range map[int]string{9: "", 10: "A", 16: "A", 29: "A", 30: "B", 39: "B", 40: ""} {
		if got := steps[step].Truth; got.Speaker != want {
			t.Errorf("at %g s the floor is with %q, want %q", got.T, got.Speaker, want)
		}
	}
	if mouth := steps[35].Truth.Mouth; r3.Norm(r3.Sub(mouth, r3.Vec{X: 4, Y: 3, Z: 1.55})) > 0.12 {
		t.Errorf("B's mouth is at %v", mouth)
	}
	if got := len(scene.Turns()); got != 3 {
		t.Errorf("%d turns, want 3", got)
	}
}

func TestFaultsStrikeTheirChannelsOnTime(t *testing.T) {
	scene := NewScene(1, 4)
	scene.People = []Person{Seated(3, 2, 0).Talking(0, 4)}
	scene.Array.Mix = true
	sound := slices.Collect(scene.Steps())
	scene.Array.Faults = []Fault{{0, Dead, 2}, {1, Reversed, 2}, {2, Clipping, 2}, {3, Noisy, 2}}
	broken := slices.Collect(scene.Steps())

	if !reflect.DeepEqual(sound[:20], broken[:20]) {
		t.Error("a fault struck early")
	}
	likeness := func(number int) float64 {
		a, b := channel(sound, number, 2, 4), channel(broken, number, 2, 4)
		return float64(vec.Dot(a, b)) / math.Sqrt(float64(vec.Dot(a, a)*vec.Dot(b, b)))
	}
	if peak := vec.MaxAbs(channel(broken, 2, 2, 4)); peak != 0 {
		t.Errorf("the dead channel reaches %g", peak)
	}
	if got := likeness(3); got > -0.99 {
		t.Errorf("the reversed channel correlates %.2f with the sound one", got)
	}
	if clipped := channel(broken, 4, 2, 4); vec.MaxAbs(clipped) != 1 || decibels(clipped) < -3 {
		t.Errorf("the clipping channel is %.1f dB under full scale", -decibels(clipped))
	}
	if got := likeness(5); math.Abs(got) > 0.05 {
		t.Errorf("the noisy channel correlates %.2f with the sound one", got)
	}
}

func TestTheReferenceLeadsTheLoudspeaker(t *testing.T) {
	scene := NewScene(1, 3)
	scene.T60, scene.Array = 0, Single(r3.Vec{X: 3, Y: 1, Z: 1})
	scene.Array.Reference = true
	scene.Loudspeaker = &Loudspeaker{Position: r3.Vec{X: 3, Y: 4.43, Z: 1}, Facing: 270, Talks: []Span{{0, 3}}, Delay: 0.03}
	steps := slices.Collect(scene.Steps())
	heard, played := channel(steps, 1, 0, 3), channel(steps, 2, 0, 2)
	likeness := make([]float32, 2000)
	for lag := range likeness {
		likeness[lag] = vec.Dot(played, heard[lag:])
	}
	if got, want := vec.ArgMax(likeness), 480+160+32; got != want {
		t.Errorf("the microphone is %d samples behind the reference, want %d", got, want)
	}
}

func TestEachNoiseSoundsOnlyInItsSpan(t *testing.T) {
	for kind := Fan; kind <= Offset; kind++ {
		scene := NewScene(1, 3)
		scene.Noises = []Noise{{Kind: kind, Position: r3.Vec{X: 1, Y: 1, Z: 1}, During: []Span{{1, 3}}}}
		steps := slices.Collect(scene.Steps())
		if rise := decibels(channel(steps, 1, 1, 3)) - decibels(channel(steps, 1, 0, 1)); rise < 8 || rise > 35 {
			t.Errorf("noise %d raises the level by %.1f dB", kind, rise)
		}
	}
}

func TestATalkerMovesInsideTheirBox(t *testing.T) {
	scene := Meeting(1, 8, 1)
	scene.Camera.Noise, scene.People[0].Talks = 0, []Span{{4, 8}}
	steps := slices.Collect(scene.Steps())
	box, whole := steps[60].Truth.Box, picture.Box{0, 0, 1, 1}
	var listening, talking, everywhere float64
	for i := range 30 {
		listening += change(steps[i].Picture, steps[i+1].Picture, box)
		talking += change(steps[45+i].Picture, steps[46+i].Picture, box)
		everywhere += change(steps[45+i].Picture, steps[46+i].Picture, whole)
	}
	if talking < 1.5*listening {
		t.Errorf("motion is %.1f while talking and %.1f while listening", talking, listening)
	}
	if share := talking * box.Area() / everywhere; share < 0.85 {
		t.Errorf("the box holds %.0f%% of the motion", 100*share)
	}
}

func TestCameraTroubles(t *testing.T) {
	scene := Meeting(1, 3, 2)
	scene.Camera.Noise = 0
	clean, whole := slices.Collect(scene.Steps()), picture.Box{0, 0, 1, 1}
	scene.Camera.Lag, scene.Camera.Dark, scene.Camera.Shaken = 0.3, []Span{{0.5, 1}}, []Span{{1, 1.5}}
	troubled := slices.Collect(scene.Steps())
	for _, c := range []struct {
		what        string
		step        int
		least, most float64
	}{{"dark", 10, 80, 255}, {"shaken", 15, 2, 30}, {"late", 25, 0, 0.001}} {
		if got := change(troubled[c.step].Picture, clean[c.step-3].Picture, whole); got < c.least || got > c.most {
			t.Errorf("a %s picture is %.3f grey levels off the clean one of 0.3 s before, want %g to %g", c.what, got, c.least, c.most)
		}
	}
}

func TestTheLensIsAPinhole(t *testing.T) {
	lens := (&Camera{Position: r3.Vec{X: 3, Z: 1}, LookAt: r3.Vec{X: 3, Y: 5, Z: 1}, FOV: 90}).Lens()
	// At a depth of 2 m the picture is 4 m wide and 2.25 m high.
	if at, visible := lens.Project(r3.Vec{X: 4, Y: 2, Z: 1.45}); !visible || r2.Norm(r2.Sub(at, r2.Vec{X: 0.75, Y: 0.3})) > 1e-9 {
		t.Errorf("the point appears at %v", at)
	}
	if _, visible := lens.Project(r3.Vec{X: 3, Y: -2, Z: 1}); visible {
		t.Error("a point behind the camera is visible")
	}
}

func TestNobodyInAConversationTalksOverThemselves(t *testing.T) {
	for seed := range uint64(200) {
		for who, talks := range Converse(1+int(seed%6), Span{2, 120}, rand.New(rand.NewPCG(seed, 0))) {
			if len(talks) == 0 {
				t.Errorf("seed %d: person %d never speaks", seed, who)
			}
			for i := 1; i < len(talks); i++ {
				if talks[i].Start < talks[i-1].End {
					t.Errorf("seed %d: person %d has %v and %v", seed, who, talks[i-1], talks[i])
				}
			}
		}
	}
}

func TestTheDemoLoopsInFlatMemory(t *testing.T) {
	scene := Demo()
	scene.Camera, scene.Array = nil, Single(r3.Vec{X: 3, Y: 2.7, Z: 0.8})
	var heaps []uint64
	var truths []Truth
	for step := range scene.Steps() {
		if math.Mod(step.Truth.T, scene.Loop) != 22 {
			continue
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		if heaps, truths = append(heaps, memory.HeapAlloc), append(truths, step.Truth); len(heaps) == 4 {
			break
		}
	}
	if heaps[3] > heaps[1]+100_000 {
		t.Errorf("the heap grew from %d to %d bytes", heaps[1], heaps[3])
	}
	if last := truths[3]; last.Speaker != "D" || !scene.Zones[0].Area.Contains(r2.Vec{X: last.Mouth.X, Y: last.Mouth.Y}) {
		t.Errorf("in the fourth loop the truth is %+v, want D at the whiteboard", last)
	}
}

func BenchmarkDemo(b *testing.B) {
	for range Demo().Steps() {
		if !b.Loop() {
			break
		}
	}
}
