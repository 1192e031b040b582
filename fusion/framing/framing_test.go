package framing

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/ekf"
	"talkerd/floor"
	"talkerd/fusion"
	"talkerd/internal/rig/simulator/render"
	"talkerd/internal/vision/camera"
	"talkerd/internal/vision/figure"
	"talkerd/internal/vision/head"
	"talkerd/internal/vision/speaking"
	"talkerd/picture"
)

// A camera on the wall, an array on the table, and the mouths of two people. The simulator's lens says where they appear.
var (
	lensAt, lookAt = r3.Vec{X: 3, Y: 0.1, Z: 2.3}, r3.Vec{X: 3, Y: 2.7, Z: 0.9}
	lens           = render.NewLens(lensAt, lookAt, 90)
	table          = r2.Vec{X: 3, Y: 2.7}
	sits, stands   = r3.Vec{X: 1.7, Y: 2.9, Z: 1.2}, r3.Vec{X: 4.4, Y: 3.4, Z: 1.6}
)

func bodyOf(mouth r3.Vec) picture.Box {
	if mouth == sits {
		return lens.Box(render.Figure{Mouth: mouth, Seated: 1})
	}
	return lens.Box(render.Figure{Mouth: mouth})
}

// watching returns a calibrated Framer that sees people with those mouths.
func watching(tb testing.TB, mouths ...r3.Vec) *Framer { return weighing(tb, nil, mouths...) }

func weighing(tb testing.TB, evidence []speaking.Evidence, mouths ...r3.Vec) *Framer {
	calibration, err := camera.FromPose(lensAt, lookAt, 90)
	if err != nil {
		tb.Fatal(err)
	}
	var figures []figure.Figure
	for i, mouth := range mouths {
		left, _ := lens.Project(r3.Add(mouth, r3.Vec{X: -head.Metres / 2}))
		right, _ := lens.Project(r3.Add(mouth, r3.Vec{X: head.Metres / 2}))
		tall := 1.2 * (right.X - left.X) * 16 / 9
		box := picture.Box{left.X, left.Y - head.MouthRow*tall, right.X, left.Y + (1-head.MouthRow)*tall}
		figures = append(figures, figure.Figure{ID: i + 1, Head: box, Body: bodyOf(mouth)})
	}
	f := NewFramer(table)
	f.Calibrate(calibration.Likely())
	f.See(figures, evidence)
	return f
}

func bearingTo(mouth r3.Vec) *ekf.Track {
	return &ekf.Track{ID: 1, Azimuth: floor.Azimuth(table, floor.Below(mouth)), AzimuthSigma: 2, Confidence: 1}
}

// positionOf returns a track that knows nothing of the height.
func positionOf(mouth r3.Vec) *ekf.Track {
	track := bearingTo(mouth)
	track.Located, track.Position, track.Sigma, track.HeightSigma = true, r3.Vec{X: mouth.X, Y: mouth.Y, Z: 1.4}, 0.05, 0.3
	return track
}

func blobOn(mouth r3.Vec) *picture.Map {
	blob := picture.NewMap(48, 27)
	blob.Fill(bodyOf(mouth).Part(0.2, 0, 0.8, 0.5), 1)
	return blob
}

func TestTheCameraGivesABearingItsRange(t *testing.T) {
	f := watching(t, sits, stands)
	for _, mouth := range []r3.Vec{stands, sits} {
		shot := f.Frame(Talker{Track: bearingTo(mouth)})
		if off := r2.Norm(r2.Sub(shot.Point, floor.Below(mouth))); !shot.Ranged || off > min(0.15, 2*shot.Sigma) || shot.Box.IoU(bodyOf(mouth)) < 0.6 {
			t.Errorf("a talker at %v: %+v", mouth, shot)
		}
	}
}

func TestTheCameraTellsSittingFromStanding(t *testing.T) {
	for _, mouth := range []r3.Vec{sits, stands} {
		talker, body := Talker{Track: positionOf(mouth)}, bodyOf(mouth)
		if seen := watching(t, sits, stands).Frame(talker); seen.Box.IoU(body) < 0.6 || seen.Ranged {
			t.Errorf("a talker at %v in %v: %+v", mouth, body, seen)
		}
		if unseen := watching(t).Frame(talker); unseen.Box.Intersect(body).Area() < 0.8*unseen.Box.Area() || unseen.Cues != fusion.Array {
			t.Errorf("an unseen talker at %v in %v: %+v", mouth, body, unseen)
		}
	}
}

func TestATalkerOutOfViewHasNoBox(t *testing.T) {
	aside := r3.Vec{X: 5.5, Y: 0.5, Z: 1.2}
	for _, track := range []*ekf.Track{positionOf(aside), bearingTo(aside)} {
		if shot := watching(t, sits, stands).Frame(Talker{Track: track}); shot != (Shot{}) {
			t.Errorf("%+v gives %+v", *track, shot)
		}
	}
}

func TestCuesCountAsFarAsTheyAreTrusted(t *testing.T) {
	for _, c := range []struct {
		name             string
		bearing, blob    float64
		want             r3.Vec
		with, notCounted fusion.Cues
	}{
		{"a sure bearing", 1, 0.3, stands, fusion.Array, fusion.Eigenblob},
		{"a sure blob", 0.05, 1, sits, fusion.Eigenblob, fusion.Array},
	} {
		talker := Talker{Track: bearingTo(stands), Blob: blobOn(sits), BlobTrust: c.blob}
		talker.Track.Confidence = c.bearing
		shot := watching(t, sits, stands).Frame(talker)
		if shot.Box.IoU(bodyOf(c.want)) < 0.6 || !shot.Cues.Has(c.with) || shot.Cues.Has(c.notCounted) {
			t.Errorf("%s: box %v by %v", c.name, shot.Box, shot.Cues.Names())
		}
	}
}

func TestPeopleArePlacedOnTheFloor(t *testing.T) {
	seen := watching(t, sits, stands).Sightings(nil)
	if len(seen) != 2 || r2.Norm(r2.Sub(seen[0].Point, floor.Below(sits))) > 0.3 || r2.Norm(r2.Sub(seen[1].Point, floor.Below(stands))) > 0.4 {
		t.Errorf("people at %v and %v are seen as %+v", sits, stands, seen)
	}
}

func TestAKnownVoiceHasItsBoxAtOnce(t *testing.T) {
	for i, mouth := range []r3.Vec{sits, stands} {
		shot := watching(t, sits, stands).Frame(Talker{Prior: map[int]float64{i + 1: 3}})
		if shot.Figure != i+1 || shot.Box.IoU(bodyOf(mouth)) < 0.6 {
			t.Errorf("the voice of figure %d gives %+v", i+1, shot)
		}
	}
}

func TestLipsOutweighAWeakPriorAndNobodyAtRestIsFramed(t *testing.T) {
	f := weighing(t, []speaking.Evidence{{Odds: -1, Ratio: -0.5}, {Odds: 5, Ratio: 0.5}}, sits, stands)
	if shot := f.Frame(Talker{Prior: map[int]float64{1: 0.6, 2: -2}}); shot.Figure != 2 || shot.Cues != fusion.CCA {
		t.Errorf("the shot is %+v", shot)
	}
	if first, again := f.Sightings(nil), f.Sightings(nil); first[1].Speaking != 0.5 || again[1].Speaking != 0 {
		t.Errorf("one picture gives %+v and then %+v", first, again)
	}
	if shot := weighing(t, []speaking.Evidence{{Odds: -3}, {Odds: -2}}, sits, stands).Frame(Talker{}); shot != (Shot{}) {
		t.Errorf("a voice from out of view gives %+v", shot)
	}
}

func TestASecondTalkerIsFramedByTheirTrack(t *testing.T) {
	f := watching(t, sits, stands)
	f.Frame(Talker{Track: positionOf(sits)})
	for _, track := range []*ekf.Track{positionOf(stands), bearingTo(stands)} {
		if shot := f.At(track); shot.Figure != 2 || shot.Box.IoU(bodyOf(stands)) < 0.6 || f.Fit(2, track) < 1 || f.Fit(1, track) > -1 {
			t.Errorf("%+v gives %+v, and fits by %.1f and %.1f", *track, shot, f.Fit(1, track), f.Fit(2, track))
		}
	}
}

func TestTheBoxRestsThroughJitterAndFollowsAWalk(t *testing.T) {
	f, random := watching(t), rand.New(rand.NewPCG(1, 1))
	first := f.Frame(Talker{Track: positionOf(sits)}).Box
	for range 50 {
		jitter := r3.Vec{X: 0.02 * (random.Float64() - 0.5), Y: 0.02 * (random.Float64() - 0.5)}
		if box := f.Frame(Talker{Track: positionOf(r3.Add(sits, jitter))}).Box; box != first {
			t.Fatalf("a jitter of %v moved the box from %v to %v", jitter, first, box)
		}
	}
	for mouth := stands; mouth.X > 2; mouth.X -= 0.1 {
		track := positionOf(mouth)
		track.Speed = 1
		if box := f.Frame(Talker{Track: track}).Box; box.IoU(bodyOf(mouth)) < 0.6 {
			t.Errorf("a walker in %v is framed by %v", bodyOf(mouth), box)
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	f, talker := watching(b, sits, stands), Talker{Track: bearingTo(sits), Blob: blobOn(sits), BlobTrust: 1}
	for b.Loop() {
		f.Frame(talker)
	}
}
