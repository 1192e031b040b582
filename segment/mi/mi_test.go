package mi

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"talkerd/internal/dsp/vec"
	"talkerd/segment/blob"
)

const talker, fidget = 10*blob.Width + 8, 10*blob.Width + 30

// watch plays frames in which one patch moves with the loudness, and another as much at random. It returns the last window's loudness and talker's motion.
func watch(l *Localiser, frames int) (loudness, motion []float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range frames {
		level := rng.Float64()
		var m blob.Motion
		own, other := uint8(200*level+50*rng.Float64()), uint8(250*rng.Float64())
		for i := range 16 {
			m[talker+i/4*blob.Width+i%4], m[fidget+i/4*blob.Width+i%4] = own, other
		}
		l.Push([Features]float32{float32(30 * level)}, &m)
		loudness, motion = append(loudness, level), append(motion, float64(own)/255)
	}
	return loudness[frames-window:], motion[frames-window:]
}

func TestInformationIsThatOfTwoGaussians(t *testing.T) {
	l := New()
	loudness, motion := watch(l, 45)
	l.measure()
	r, variance := stat.Correlation(loudness, motion, nil), stat.PopVariance(motion, nil)
	if got, want := l.information.V[talker], -math.Log(1-r*r*variance/(variance+jitter))/2; math.Abs(float64(got)-want) > 0.01 {
		t.Errorf("%.3f nats, not %.3f", got, want)
	}
}

func TestTheRegionIsWhatMovesWithTheSound(t *testing.T) {
	l := New()
	watch(l, 45)
	m := l.Locate()
	if m == nil || m.V[talker+blob.Width+1] == 0 || vec.Max(m.V[fidget-4:][:12]) > 0 {
		t.Errorf("the map is %v", m)
	}
}

func TestAStillPictureHasNoRegion(t *testing.T) {
	l := New()
	for i := range 30 {
		l.Push([Features]float32{float32(i % 3), float32(i % 5)}, new(blob.Motion))
	}
	if m := l.Locate(); m != nil {
		t.Errorf("the map is %v", m.V)
	}
}

func BenchmarkLocate(b *testing.B) {
	l := New()
	watch(l, window)
	for b.Loop() {
		l.Locate()
	}
}
