package calibrate

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/config"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/testrig"
)

// site is a recording of someone who speaks at spots.
type site struct {
	folder string
	spots  []Spot
	truth  *array.Geometry
}

func newSite(t *testing.T, scene simulator.Scene, spots []Spot) site {
	t.Helper()
	room, err := rig.Room(scene)
	check(t, err)
	s := site{t.TempDir(), spots, room.Array}
	check(t, rig.Save(t.Context(), scene, s.folder, "den", "A walk."))
	return s
}

func (s site) load(t *testing.T, text string) *config.Room {
	t.Helper()
	path := filepath.Join(s.folder, "trial.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	room, err := config.Load(path)
	check(t, err)
	return room
}

func (s site) calibrate(t *testing.T, roomFile string) (string, error) {
	t.Helper()
	text, err := Run(t.Context(), Options{Room: s.load(t, roomFile), Spots: s.spots, Log: slog.New(slog.DiscardHandler)})
	return string(text), err
}

var residuals = regexp.MustCompile(`residual of the paths +([\d.]+) mm +([\d.]+) mm`)

// wantCorrected returns the corrected file, having held it to the truth.
func (s site) wantCorrected(t *testing.T, roomFile, says string) (string, *config.Room) {
	t.Helper()
	text, err := s.calibrate(t, roomFile)
	check(t, err)
	room, figures := s.load(t, text), residuals.FindStringSubmatch(text)
	if !restored(room.Sensing.Array.Microphones, s.truth) || !strings.Contains(text, says) || figures == nil {
		t.Fatalf("want %q, the residuals and %v, got:\n%s", says, s.truth.Microphones, text)
	}
	before, _ := strconv.ParseFloat(figures[1], 64)
	after, _ := strconv.ParseFloat(figures[2], 64)
	if changed := strings.Contains(text, "Corrected"); after > 15 || changed && before < 2*after {
		t.Errorf("the residual did not fall:\n%s", text)
	}
	return text, room
}

func TestThreeSpotsFindATurnAMirrorImageOrASwap(t *testing.T) {
	for _, kind := range []string{"echoing", "ring"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			scene, spots := walk(kind, 1, 3, 6)
			s := newSite(t, scene, spots)
			for name, says := range map[string]string{"none": "Nothing was changed", "turned": "is turned", "mirrored": "is mirrored", "swapped": "are swapped"} {
				stated := scene
				stated.Array.Microphones = slices.Clone(scene.Array.Microphones)
				slips[name](stated.Array.Microphones, rand.New(rand.NewPCG(1, 1)))
				s.wantCorrected(t, rig.RoomFile(stated, "den", []string{"source: " + rig.SoundName}, nil), says)
			}
		})
	}
}

func TestPairsFollowTheirMicrophonesAndAreMovedWhole(t *testing.T) {
	t.Parallel()
	scene, spots := walk("meeting", 2, 5, 4)
	stated, wired := scene, slices.Clone(scene.Array.Microphones)
	wired[1], wired[4] = wired[4], wired[1]
	wired[6].Y, wired[7].Y = wired[6].Y+0.5, wired[7].Y+0.5
	scene.Array.Microphones, scene.Array.Pairs = wired, nil
	text, room := newSite(t, scene, spots).wantCorrected(t, rig.RoomFile(stated, "den", []string{"source: " + rig.SoundName}, nil), "the mount of channels 7 and 8 is off by")
	if !strings.Contains(text, "pairs: [[1, 5], [3, 4], [2, 6], [7, 8]]") {
		t.Errorf("the pairs did not follow:\n%s", text)
	}
	if off := room.Sensing.Array.Spacing(6, 7) - r3.Norm(r3.Sub(wired[6], wired[7])); max(off, -off) > 0.001 {
		t.Errorf("the moved pair's spacing changed by %.4f m", off)
	}
}

func TestAPresetGetsItsYawAndFacingOrElseAListOfMicrophones(t *testing.T) {
	t.Parallel()
	scene, spots := walk("puck", 3, 4, 4)
	preset, _ := array.LookupPreset("respeaker-usb-v2")
	centre := scene.Array.Centre()
	for m, microphone := range preset.Place(centre, 250, true) {
		scene.Array.Microphones[m] = microphone.Position
	}
	roomFile := fmt.Sprintf("room: {name: den}\narray:\n  source: %s\n  preset: %s # on the table\n  position: [%f, %f, %f]\n  yaw: 30\n",
		rig.SoundName, preset.Name, centre.X, centre.Y, centre.Z)
	if text, _ := newSite(t, scene, spots).wantCorrected(t, roomFile, "facing: down"); !strings.Contains(text, "preset: respeaker-usb-v2 # on the table") {
		t.Errorf("the preset or its comment is gone:\n%s", text)
	}

	wired := scene.Array.Microphones
	wired[0], wired[1] = wired[1], wired[0]
	if _, room := newSite(t, scene, spots).wantCorrected(t, roomFile, "are swapped"); room.Sensing.Reference != preset.Reference {
		t.Errorf("the reference channel is now %d", room.Sensing.Reference)
	}
}

func TestARecordingThatDoesNotMatchItsSpotsIsExplained(t *testing.T) {
	t.Parallel()
	scene, spots := walk("ring", 4, 3, 4)
	s, roomFile := newSite(t, scene, spots), rig.RoomFile(scene, "den", []string{"source: " + rig.SoundName}, nil)
	s.spots = append(slices.Clone(spots), Spot{Mouth: r3.Vec{X: 1, Y: 1}})
	_, err := s.calibrate(t, roomFile)
	testrig.WantError(t, err, "4 spots", "speech at ", ", 8-", "@3-9")

	s.spots = slices.Clone(spots)
	for i := range spots {
		s.spots[i].From, s.spots[i].To = float64(1+7*i), float64(5+7*i)
	}
	s.wantCorrected(t, roomFile, "Nothing was changed")
	s.spots[1].From, s.spots[1].To = 5.8, 7.8
	_, err = s.calibrate(t, roomFile)
	testrig.WantError(t, err, "at spot 2", "0.0 s of speech")
}

func TestALiveTalkerIsToldWhenToTalkAndWhenToMoveOn(t *testing.T) {
	t.Parallel()
	scene, spots := walk("ring", 5, 3, 9)
	scene.People[0].Talks = []simulator.Span{{Start: 1, End: 2}, {Start: 5, End: 14}} // a false start
	scene.People[1].Talks = []simulator.Span{{Start: 17, End: 26}}
	scene.People[2].Talks = []simulator.Span{{Start: 29, End: 38}}
	scene.Duration = 0
	room, err := rig.Room(scene)
	check(t, err)
	var prompts strings.Builder
	heard, _, err := listen(t.Context(), room, played(scene), spots, &prompts)
	check(t, err)
	if want := `(?s)^Spot 1 of 3.*too short.*enough.*Spot 2 of 3.*enough.*Spot 3 of 3.*enough`; len(heard) != 3 || !regexp.MustCompile(want).MatchString(prompts.String()) {
		t.Errorf("%d spots were heard, after:\n%s", len(heard), &prompts)
	}

	scene.Duration = 16.9
	_, _, err = listen(t.Context(), room, played(scene), spots, &prompts)
	testrig.WantError(t, err, "too little speech", "spot 2")
}

func TestUnusableSpotsAreRefusedBeforeAnyoneSpeaks(t *testing.T) {
	room := site{folder: t.TempDir()}.load(t, "room: {name: den}\narray: {device: absent, preset: respeaker-usb-v2, position: [3, 2, 0.8]}")
	for flags, says := range map[string]string{
		"1,1 4,1":                     "such as --spot=",
		"1,1 2,2 4,4.2":               "in a line",
		"100,100 400,100 400,350":     "in metres",
		"1,1@0-5 4,1@6-9 4,3,1@10-15": "the sound is live",
	} {
		spots := make([]Spot, strings.Count(flags, " ")+1)
		for i, text := range strings.Fields(flags) {
			check(t, spots[i].UnmarshalText([]byte(text)))
		}
		_, err := Run(t.Context(), Options{Room: room, Spots: spots, Prompts: t.Output()})
		if testrig.WantError(t, err, says); !errors.As(err, new(*config.Error)) {
			t.Errorf("%v is no usage error", err)
		}
	}
	for _, text := range []string{"", "1", "1,2,3,4", "1,NaN", "1;2", "1,2@", "1,2@9-3"} {
		testrig.WantError(t, new(Spot).UnmarshalText([]byte(text)), "is not a spot")
	}
}
