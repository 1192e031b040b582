package blob

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/picture"
	"talkerd/segment/pca"
)

// room returns the moments of two speakers' frames. They sit at columns 6 and 20, and
// move a little while they speak; a listener at column 36 moves more all the time.
func room() (basis *pca.Basis, speakers [2]Moments, all Moments) {
	const frames, components = 200, 6
	rng, rows := rand.New(rand.NewPCG(1, 2)), pca.NewSamples(frames, Cells)
	for i, row := range rows {
		for _, body := range []struct {
			column int
			most   float32
		}{{6 + 14*(i%2), 0.4}, {36, 1}} {
			head, hands := body.most*rng.Float32(), body.most*rng.Float32()
			for cell := range 12 {
				row[(10+cell/4)*Width+body.column+cell%4], row[(13+cell/4)*Width+body.column+cell%4] = head, hands
			}
		}
	}
	basis = pca.Fit(rows, components, 0.02)
	z := make([]float32, components)
	for i, row := range rows {
		basis.Project(z, row)
		frame := Moments{Cells: row, Components: append([]float32{1}, z...)}
		for d := range z {
			for _, v := range z[:d+1] {
				frame.Components = append(frame.Components, z[d]*v)
			}
		}
		speakers[i%2].Add(frame)
		all.Add(frame)
	}
	return basis, speakers, all
}

func TestBlobLiesOnTheSpeakerAndNotOnWhoeverMovesMost(t *testing.T) {
	basis, speakers, all := room()
	for i, own := range speakers {
		b := Find(basis, own, all)
		left := float64(6+14*i) / Width
		if b.Map == nil || math.Abs(b.Main.Box[0]-left) > 0.01 || math.Abs(b.Main.Box[2]-left-4.0/Width) > 0.01 || b.Main.Mass < 0.99 {
			t.Fatalf("speaker %d: box %.2f, with %.2f of the blob", i, b.Main.Box, b.Main.Mass)
		}
		if sum := vec.Sum(b.Map.V); math.Abs(float64(sum)-1) > 1e-4 {
			t.Errorf("speaker %d: the density sums to %v", i, sum)
		}
	}
}

func TestSideIsThePartThatTheSecondEigenvectorSplits(t *testing.T) {
	second := []float32{0.7, -0.7, 0}
	for _, first := range [][]float32{{0.4, 0.4, -0.8}, {-0.4, -0.4, 0.8}} {
		if got := Side(first, second); !slices.Equal(got, []float32{0.4, 0.4, 0}) {
			t.Errorf("the side is %v", got)
		}
	}
}

// patches returns the blob of some cells of the first row.
func patches(values ...float32) Blob {
	m := picture.NewMap(Width, Height)
	copy(m.V, values)
	return shape(m)
}

func TestFragmentationIsTheShareOfTheLargestPart(t *testing.T) {
	if beta := patches(1, 1, 1, 0, 0, 1).Main.Mass; math.Abs(beta-0.75) > 1e-6 {
		t.Errorf("β is %v, not 0.75", beta)
	}
}

func TestComparisonIsGonumsAndFiniteForDisjointBlobs(t *testing.T) {
	a, b := patches(3, 2, 1), patches(1, 1, 2)
	var p, q []float64
	for i := range 3 {
		p, q = append(p, float64(a.Map.V[i])), append(q, float64(b.Map.V[i]))
	}
	divergence, overlap := Compare(a, b)
	wantDivergence, wantOverlap := (stat.KullbackLeibler(p, q)+stat.KullbackLeibler(q, p))/2/disjoint(), math.Exp(-stat.Bhattacharyya(p, q))
	if math.Abs(divergence-wantDivergence) > 1e-4 || math.Abs(overlap-wantOverlap) > 1e-4 {
		t.Errorf("divergence %.4f and overlap %.4f, not %.4f and %.4f", divergence, overlap, wantDivergence, wantOverlap)
	}
	if divergence, overlap := Compare(a, patches(0, 0, 0, 0, 1, 1, 1)); overlap != 0 || divergence < 1 || divergence > 1.5 {
		t.Errorf("disjoint blobs have divergence %v and overlap %v", divergence, overlap)
	}
}

// still returns a noisy picture at time t of a grey wall, with a bright square whose left edge is at pixel x.
func still(t float64, x int) *picture.Picture {
	rng, pic := rand.New(rand.NewPCG(uint64(10*t), 2)), picture.New(t, 16.0/9)
	for i := range pic.Image.Y {
		pic.Image.Y[i] = 100 + uint8(rng.IntN(4))
		if column, row := i%picture.Width, i/picture.Width; column >= x && column < x+20 && row >= 80 && row < 100 {
			pic.Image.Y[i] += 60
		}
	}
	return pic
}

func TestDifferenceImageShowsWhatMovedAndNoNoise(t *testing.T) {
	watcher := change.NewWatcher()
	watcher.Look(still(0, 100))
	var m Motion
	if m.Set(watcher.Look(still(0.1, 106)).Change); slices.Max(m[:]) < 200 {
		t.Fatalf("the most that a cell moved is %d", slices.Max(m[:]))
	}
	for i, v := range m {
		x, y := i%Width*picture.Width/Width, i/Width*picture.Height/Height
		if v > 0 && (x < 90 || x > 130 || y < 70 || y > 104) {
			t.Fatalf("the cell at pixel %d, %d moved", x, y)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	basis, speakers, all := room()
	for b.Loop() {
		Find(basis, speakers[0], all)
	}
}
