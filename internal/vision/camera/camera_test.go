package camera

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"
)

func posed(t testing.TB, position, lookAt r3.Vec, fov, aspect float64) Model {
	t.Helper()
	c, err := FromPose(position, lookAt, fov)
	if err != nil {
		t.Fatal(err)
	}
	return c.Model(aspect)
}

func marked(m Model, points ...r3.Vec) []Landmark {
	landmarks := make([]Landmark, len(points))
	for i, p := range points {
		at, _ := m.Project(p)
		landmarks[i] = Landmark{p, at}
	}
	return landmarks
}

func TestProjectionFollowsSimilarTriangles(t *testing.T) {
	m := posed(t, r3.Vec{Z: 1}, r3.Vec{Y: 5, Z: 1}, 90, 2)
	for p, want := range map[r3.Vec]r2.Vec{
		{Y: 3, Z: 1}:         {X: 0.5, Y: 0.5},
		{X: 3, Y: 3, Z: 1}:   {X: 1, Y: 0.5},
		{X: -1, Y: 2}:        {X: 0.25, Y: 1},
		{X: 0, Y: 4, Z: 2.0}: {X: 0.5, Y: 0.25},
	} {
		if got, ok := m.Project(p); !ok || r2.Norm(r2.Sub(got, want)) > 1e-9 {
			t.Errorf("%v appears at %v, want %v", p, got, want)
		}
		if back, ok := m.AtHeight(want, p.Z); ok != (p.Z != 1) || ok && r3.Norm(r3.Sub(back, p)) > 1e-9 {
			t.Errorf("the ray through %v reaches %v (%v), want %v", want, back, ok, p)
		}
	}
	if _, ok := m.Project(r3.Vec{Y: -1}); ok {
		t.Error("a point behind the camera appears")
	}
}

func TestLandmarksRecoverTheCamera(t *testing.T) {
	for _, c := range []struct {
		name          string
		count         int
		height, click float64 // of the highest landmark in metres; of the noise in picture widths
		tolerance     float64 // of a head's place in the picture
	}{
		{"four exact on the floor", 4, 0, 0, 0.005},
		{"four exact at any height", 4, 1.2, 0, 0.005},
		{"eight noisy on the floor", 8, 0, 0.002, 0.02},
		{"eight noisy at any height", 8, 1.2, 0.002, 0.01},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 12 {
			sin, cos := math.Sincos(random.Float64() * 2 * math.Pi)
			aspect := commonAspects[trial%2]
			truth := posed(t, r3.Vec{X: 4.5 * cos, Y: 4.5 * sin, Z: 2 + random.Float64()}, r3.Vec{Z: 0.5}, 70+40*random.Float64(), aspect)
			truth = truth.turned(r3.Scale(0.05*random.NormFloat64()+math.Pi*float64(trial/11), truth.Forward))
			var landmarks []Landmark
			for i := range c.count {
				y, x := math.Sincos(2 * math.Pi * float64(i) / float64(c.count))
				landmarks = append(landmarks, marked(truth, r3.Vec{X: 1.5 * x, Y: 1.5 * y, Z: c.height * random.Float64()})...)
				landmarks[i].Image = r2.Add(landmarks[i].Image, r2.Scale(c.click, r2.Vec{X: random.NormFloat64(), Y: aspect * random.NormFloat64()}))
			}
			calibration, err := FromLandmarks(landmarks)
			if err != nil {
				t.Fatalf("%s, trial %d: %v", c.name, trial, err)
			}
			found := calibration.Model(aspect)
			if off := r2.Norm(miss(found, marked(truth, r3.Vec{X: 1, Z: 1.6})[0])); off > c.tolerance {
				t.Errorf("%s, trial %d: a head is %.4f widths off", c.name, trial, off)
			}
			if residual := calibration.Residual(found); residual < c.click/4 || residual > 2*c.click+0.001 {
				t.Errorf("%s, trial %d: residual %.4f from clicks of %g", c.name, trial, residual, c.click)
			}
		}
	}
}

func TestUselessLandmarksAreRefusedWithTheCause(t *testing.T) {
	m := posed(t, r3.Vec{Y: -4, Z: 2.5}, r3.Vec{}, 90, 16.0/9)
	changed := func(change func([]Landmark)) []Landmark {
		landmarks := marked(m, r3.Vec{X: -2, Y: -1}, r3.Vec{X: 2, Y: -1}, r3.Vec{X: 2, Y: 2}, r3.Vec{X: -2, Y: 2}, r3.Vec{}, r3.Vec{X: 1, Y: 0.5})
		change(landmarks)
		return landmarks
	}
	for want, landmarks := range map[string][]Landmark{
		"too few":            marked(m, r3.Vec{}, r3.Vec{X: 1}, r3.Vec{Y: 1}),
		"free to turn":       marked(m, r3.Vec{}, r3.Vec{X: 1}, r3.Vec{X: 2, Y: 0.02}, r3.Vec{X: -1}),
		"all but landmark 4": marked(m, r3.Vec{}, r3.Vec{X: 1}, r3.Vec{X: 2}, r3.Vec{Y: 1}),
		"not pixels":         changed(func(l []Landmark) { l[1].Image.X = 640 }),
		"same position":      changed(func(l []Landmark) { l[1].Position = l[0].Position }),
		"belong together":    changed(func(l []Landmark) { l[0].Image, l[1].Image = l[1].Image, l[0].Image }),
		"mirrored": changed(func(l []Landmark) {
			for i := range l {
				l[i].Position.Y *= -1
			}
		}),
	} {
		if _, err := FromLandmarks(landmarks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
}

func TestUselessPosesAreRefused(t *testing.T) {
	for _, fov := range []float64{0, 1.57, 180, math.NaN()} {
		if _, err := FromPose(r3.Vec{}, r3.Vec{X: 1}, fov); err == nil {
			t.Errorf("fov %g was accepted", fov)
		}
	}
	if _, err := FromPose(r3.Vec{Z: 2}, r3.Vec{Z: 2}, 90); err == nil {
		t.Error("a camera that looks at itself was accepted")
	}
}

func BenchmarkFit(b *testing.B) {
	m := posed(b, r3.Vec{Y: -4, Z: 2.5}, r3.Vec{}, 90, 16.0/9)
	landmarks := marked(m, r3.Vec{X: -2, Y: -1}, r3.Vec{X: 2, Y: -1}, r3.Vec{X: 2, Y: 2}, r3.Vec{X: -2, Y: 2})
	for b.Loop() {
		fit(landmarks, m.Aspect)
	}
}

func TestMarksOnTheFloorDoNotMakeAWidePictureNarrow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	truth := posed(t, r3.Vec{X: 3, Z: 2.3}, r3.Vec{X: 3, Y: 3, Z: 0.9}, 90, 16.0/9)
	for range 10 {
		landmarks := marked(truth, r3.Vec{X: 1, Y: 2.5}, r3.Vec{X: 5, Y: 2.5}, r3.Vec{X: 5, Y: 4.5}, r3.Vec{X: 1, Y: 4.5})
		for i := range landmarks {
			landmarks[i].Image = r2.Add(landmarks[i].Image, r2.Vec{X: 0.002 * random.NormFloat64(), Y: 0.002 * random.NormFloat64()})
		}
		calibration, err := FromLandmarks(landmarks)
		if err != nil {
			t.Fatal(err)
		}
		if got := calibration.Likely().Aspect; got != truth.Aspect {
			t.Errorf("before any picture the aspect is taken to be %.2f", got)
		}
	}
}
