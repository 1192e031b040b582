package daemon

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"talkerd/picture"
)

func TestPictureGetsTheMediaTimeOfItsCapture(t *testing.T) {
	var q pictureQueue
	heard := time.Now()
	q.add(&picture.Picture{}, heard.Add(-30*time.Millisecond))
	q.add(&picture.Picture{}, heard.Add(70*time.Millisecond))
	if pic, _ := q.take(5, heard); pic == nil || math.Abs(pic.T-4.97) > 1e-9 {
		t.Errorf("a picture 30 ms before the sound at 5 s is %+v", pic)
	}
	if pic, dropped := q.take(5, heard); pic != nil || dropped != 0 {
		t.Errorf("a picture from the future was taken (%+v) or dropped (%d)", pic, dropped)
	}
}

func TestJitterAtTheBlocksEdgeCostsNoPicture(t *testing.T) {
	var q pictureQueue
	start, rng := time.Now(), rand.New(rand.NewPCG(1, 1))
	taken := 0
	for frame := 1; frame <= 100; frame++ {
		heard := start.Add(time.Duration(frame) * 100 * time.Millisecond)
		q.add(&picture.Picture{}, heard.Add(time.Duration(rng.IntN(20)-10)*time.Millisecond))
		if pic, _ := q.take(float64(frame)/10, heard); pic != nil {
			taken++
		}
	}
	if taken < 99 {
		t.Errorf("%d of 100 pictures were used", taken)
	}
}

func TestPicturesFromAGapInTheSoundAreDroppedAndCounted(t *testing.T) {
	var q pictureQueue
	start := time.Now()
	q.add(&picture.Picture{}, start)
	q.take(5, start)
	dropped := 0
	for i := 1; i <= 100; i++ {
		dropped += q.add(&picture.Picture{}, start.Add(time.Duration(i)*100*time.Millisecond))
	}
	pic, passed := q.take(5.1, start.Add(10050*time.Millisecond))
	if pic == nil || math.Abs(pic.T-5.05) > 1e-9 || dropped+passed != 99 {
		t.Errorf("got %+v, with %d dropped; want the newest at 5.05 s, and 99", pic, dropped+passed)
	}
}
