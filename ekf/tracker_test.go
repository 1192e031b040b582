package ekf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

func TestAMouthAnywhereIsFoundWithinThreeFrames(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 12 {
		mouth := r3.Vec{X: 0.6 + 4.8*rng.Float64(), Y: 0.6 + 3.8*rng.Float64(), Z: 1 + 0.9*rng.Float64()}
		tracks := newStage(t, wallPairs(), boardroom).play(3, voice{mouth: 0.6})
		if off := miss(tracks, mouth); off > 0.1 || !tracks[0].Located || off > 2*tracks[0].Sigma {
			t.Errorf("the mouth at %.2f gave %+.2v, %.2f m off", mouth, tracks, off)
		}
	}
}

func TestNoiseAloneStartsNoTrack(t *testing.T) {
	for name, positions := range map[string][]r3.Vec{"wall pairs": wallPairs(), "ring": ring(r3.Vec{X: 3, Y: 2, Z: 0.8}, 0.05, 6)} {
		s := newStage(t, positions, boardroom)
		for range 100 {
			if tracks := s.play(1, voice{}); len(tracks) > 0 {
				t.Fatalf("%s: got %+v", name, tracks)
			}
		}
	}
}

func TestEachPlaceKeepsItsTrackThroughTurns(t *testing.T) {
	a, b := r3.Vec{X: 2, Y: 3.5, Z: 1.2}, r3.Vec{X: 2.7, Y: 3.5, Z: 1.2}
	s := newStage(t, wallPairs(), boardroom)
	first := s.play(10, voice{a: 0.6})[0].ID
	tracks := s.play(3, voice{b: 0.6})
	if miss(tracks, b) > 0.1 || tracks[0].ID == first {
		t.Errorf("the neighbour got %+v, after track %d", tracks, first)
	}
	s.play(600)
	if tracks = s.play(2, voice{a: 0.6}); miss(tracks, a) > 0.1 || tracks[0].ID != first {
		t.Errorf("a minute later the first seat got %+v, not track %d", tracks, first)
	}
}

func TestAWalkerKeepsOneTrackAndItsSpeed(t *testing.T) {
	s := newStage(t, wallPairs(), boardroom)
	var tracks []Track
	for step := range 40 {
		mouth := r3.Vec{X: 1 + 0.08*float64(step), Y: 1.5 + 0.06*float64(step), Z: 1.6}
		if tracks = s.play(1, voice{mouth: 0.6}); step > 2 && (miss(tracks, mouth) > 0.15 || tracks[0].ID != 1) {
			t.Fatalf("at %.2f got %+v", mouth, tracks)
		}
	}
	if math.Abs(tracks[0].Speed-1) > 0.2 {
		t.Errorf("the speed is %.2f m/s, not 1", tracks[0].Speed)
	}
}

func TestTwoVoicesAreTwoTracksButAnEchoIsNone(t *testing.T) {
	a, b := r3.Vec{X: 1.5, Y: 2, Z: 1.3}, r3.Vec{X: 4.2, Y: 3.4, Z: 1.6}
	s := newStage(t, wallPairs(), boardroom)
	var tracks []Track
	for _, syllable := range [][2]float64{{1, 0}, {1, 0.2}, {0.7, 0.9}, {0.2, 1}, {0.9, 0.7}, {0.8, 0.8}} {
		tracks = s.play(1, voice{a: syllable[0]}, voice{b: syllable[1]})
	}
	if len(tracks) < 2 || !tracks[0].Heard || !tracks[1].Heard || min(miss(tracks, a)+miss(tracks[1:], b), miss(tracks, b)+miss(tracks[1:], a)) > 0.2 {
		t.Errorf("two voices gave %+v", tracks)
	}
	underfoot := r3.Vec{X: a.X, Y: a.Y, Z: -a.Z}
	tracks = newStage(t, wallPairs(), boardroom).play(15, voice{a: 1, underfoot: 0.9})
	if len(tracks) != 1 || miss(tracks, a) > 0.1 {
		t.Errorf("a voice and its echo in the floor gave %+v", tracks)
	}
}

func TestALouderEchoInAWallGivesWayToTheMouth(t *testing.T) {
	mouth, image := r3.Vec{X: 1.2, Y: 1.5, Z: 1.5}, r3.Vec{X: -1.2, Y: 1.5, Z: 1.5}
	if tracks := newStage(t, wallPairs(), boardroom).play(8, voice{mouth: 0.6, image: 0.8}); miss(tracks, mouth) > 0.1 {
		t.Errorf("got %+v", tracks)
	}
	if tracks := newStage(t, wallPairs(), boardroom).play(8, voice{image: 0.8}); miss(tracks, image) > 0.3 {
		t.Errorf("a voice that really is outside gave %+v", tracks)
	}
}

func TestAPersonSeenStartsATrackOnLessSound(t *testing.T) {
	mouth := r3.Vec{X: 4, Y: 2, Z: 1.4}
	started := func(people []r2.Vec) (count int) {
		for gain := 0.15; gain < 0.35; gain += 0.01 {
			s := newStage(t, wallPairs(), boardroom)
			if miss(s.Update(Input{T: framePeriod, Frame: s.field.frame(voice{mouth: gain}), Speech: true, People: people}), mouth) < 0.3 {
				count++
			}
		}
		return count
	}
	unseen, elsewhere, seen := started(nil), started([]r2.Vec{{X: 1, Y: 4}}), started([]r2.Vec{{X: 4.1, Y: 2.2}})
	if seen <= unseen || elsewhere != unseen {
		t.Errorf("of 20 faint voices, %d started a track unseen, %d seen, and %d with someone seen elsewhere", unseen, seen, elsewhere)
	}
}

func TestWhatSoundsWithoutSpeechIsNoise(t *testing.T) {
	fan := r3.Vec{X: 5, Y: 4, Z: 1.5}
	s := newStage(t, wallPairs(), boardroom)
	var tracks []Track
	for i := range 6 {
		tracks = s.Update(Input{T: float64(i+1) / 2, Frame: s.field.frame(voice{fan: 0.6})})
	}
	if miss(tracks, fan) > 0.1 || tracks[0].Existence > 0.2 {
		t.Errorf("got %+v", tracks)
	}
}

func TestASmallArrayGivesABearingAndNoPosition(t *testing.T) {
	centre := r3.Vec{X: 3, Y: 2.5, Z: 0.75}
	for azimuth := 0.0; azimuth < 360; azimuth += 47 {
		way := floor.Heading(azimuth)
		mouth := r3.Add(centre, r3.Vec{X: 2 * way.X, Y: 2 * way.Y, Z: 0.5})
		tracks := newStage(t, ring(centre, 0.032, 4), boardroom).play(3, voice{mouth: 2})
		if len(tracks) == 0 || tracks[0].Located || math.Abs(floor.Turn(azimuth, tracks[0].Azimuth)) > 2 {
			t.Errorf("at %.0f degrees got %+v", azimuth, tracks)
		}
	}
}

func TestALineKeepsItsTalkersOnTheSideOfTheArea(t *testing.T) {
	bar := []r3.Vec{{X: 2.9, Z: 1.3}, {X: 2.96, Z: 1.3}, {X: 3.04, Z: 1.3}, {X: 3.1, Z: 1.3}}
	tracks := newStage(t, bar, boardroom).play(3, voice{{X: 4, Y: 2, Z: 1.3}: 2})
	if len(tracks) == 0 || tracks[0].Located || math.Abs(tracks[0].Azimuth-63.4) > 3 {
		t.Errorf("got %+v, not a bearing of 63 degrees", tracks)
	}
}

func TestACeilingArrayAdmitsTheUnknownHeight(t *testing.T) {
	var sigmas []float64
	for _, mouth := range []r3.Vec{{X: 3.3, Y: 2.5, Z: 1.1}, {X: 4, Y: 2.5, Z: 1.7}, {X: 5, Y: 2.5, Z: 1.1}} {
		tracks := newStage(t, ring(r3.Vec{X: 3, Y: 2.5, Z: 2.9}, 0.15, 8), boardroom).play(5, voice{mouth: 2})
		if len(tracks) == 0 || !tracks[0].Located || miss(tracks, mouth) > 2*tracks[0].Sigma {
			t.Fatalf("the mouth at %.1f gave %+v", mouth, tracks)
		}
		sigmas = append(sigmas, tracks[0].Sigma)
	}
	if !slices.IsSorted(sigmas) {
		t.Errorf("sigma is %.2f, and should grow away from the array", sigmas)
	}
}

func TestTheForecastIsWhatTheGeometryAllows(t *testing.T) {
	walls := Expect(geometry(t, wallPairs()), boardroom)
	inside, _ := walls.At(r2.Vec{X: 3, Y: 2.5})
	beyond, _ := walls.At(r2.Vec{X: 9, Y: 8})
	if inside > 0.15 || beyond < 2*inside {
		t.Errorf("wall pairs promise %.2f m in the middle and %.2f m far outside", inside, beyond)
	}
	if metres, degrees := Expect(geometry(t, ring(r3.Vec{X: 3, Y: 2.5, Z: 0.75}, 0.04, 4)), nil).At(r2.Vec{X: 1, Y: 2}); !math.IsInf(metres, 1) || degrees > 10 {
		t.Errorf("a table array promises %.2f m and %.1f degrees", metres, degrees)
	}
	if _, degrees := Expect(geometry(t, []r3.Vec{{}}), nil).At(r2.Vec{X: 1}); !math.IsInf(degrees, 1) {
		t.Errorf("one microphone promises %.1f degrees", degrees)
	}
}

func BenchmarkUpdate(b *testing.B) {
	centre := r3.Vec{X: 3, Y: 2.5, Z: 0.75}
	for name, positions := range map[string][]r3.Vec{"wall pairs": wallPairs(), "ring of 8": ring(centre, 0.05, 8), "ring of 32": ring(centre, 0.1, 32)} {
		b.Run(name, func(b *testing.B) {
			s := newStage(b, positions, boardroom)
			in := Input{Frame: s.field.frame(voice{{X: 1.5, Y: 2, Z: 1.3}: 0.6}), Speech: true}
			b.ReportAllocs()
			for b.Loop() {
				in.T += framePeriod
				s.Update(in)
			}
		})
	}
}

func TestTheMapsWorstErrorIsInTheAreaAndNotOverATableArray(t *testing.T) {
	walls := geometry(t, wallPairs())
	whole, diamond := NewErrorMap(walls, boardroom), NewErrorMap(walls, floor.Polygon{{X: 3, Y: 0.3}, {X: 5.7, Y: 2.5}, {X: 3, Y: 4.7}, {X: 0.3, Y: 2.5}})
	if whole.Degrees || whole.Worst != slices.Max(slices.Concat(whole.Rows...)) || whole.Median >= whole.Worst || diamond.Worst >= whole.Worst {
		t.Errorf("the worst is %.3f m, and %.3f m without the corners", whole.Worst, diamond.Worst)
	}
	if table := NewErrorMap(geometry(t, ring(r3.Vec{X: 3, Y: 2.5, Z: 0.75}, 0.032, 4)), boardroom); !table.Degrees || table.Worst > 15 {
		t.Errorf("a table array's worst is %.0f degrees", table.Worst)
	}
}

func TestConfidenceFallsWhereSigmaIsLarge(t *testing.T) {
	overhead := ring(r3.Vec{X: 3, Y: 2.5, Z: 2.9}, 0.15, 8)
	near := newStage(t, overhead, boardroom).play(12, voice{{X: 3.3, Y: 2.5, Z: 1.4}: 2})[0]
	far := newStage(t, overhead, boardroom).play(12, voice{{X: 5.6, Y: 2.5, Z: 1.4}: 2})[0]
	if near.Sigma > 0.15 || near.Confidence < 0.9 || far.Sigma < 0.4 || far.Confidence > 0.6 {
		t.Errorf("a sigma of %.2f m has a confidence of %.2f, and one of %.2f m has %.2f", near.Sigma, near.Confidence, far.Sigma, far.Confidence)
	}
}

func TestATableArrayKeepsBothOfTwoVoicesSoundingAndDropsOneThatStops(t *testing.T) {
	a, b := r3.Vec{X: 4.5, Y: 2.5, Z: 1.2}, r3.Vec{X: 2.5, Y: 3.8, Z: 1.2}
	s := newStage(t, ring(r3.Vec{X: 3, Y: 2.5, Z: 0.75}, 0.032, 4), boardroom)
	sounding := func(tracks []Track) int {
		return len(slices.DeleteFunc(tracks, func(k Track) bool { return k.Speech < 0.5 }))
	}
	s.play(10, voice{b: 4})
	s.play(10, voice{a: 4})
	if both, one := sounding(s.play(20, voice{a: 4}, voice{b: 3.5})), sounding(s.play(8, voice{a: 4})); both != 2 || one != 1 {
		t.Errorf("%d tracks sound for two voices, and %d for one", both, one)
	}
}
