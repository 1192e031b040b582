package calibrate

import (
	"context"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/array/resect"
	"talkerd/floor"
	"talkerd/internal/human"
	"talkerd/internal/input/source"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/rig"
	"talkerd/internal/rig/simulator/scenes"
	"talkerd/internal/rig/simulator/voice"
)

var rooms = flag.Uint64("rooms", 0, "how many rooms of each kind TestManyRooms draws")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walk draws a room with a fan and a T60 of 0.5 to 0.9 s, in which someone talks for
// so many seconds at each of some spots, some centimetres off the mark, with 3 s between.
func walk(kindName string, seed uint64, count int, seconds float64) (simulator.Scene, []Spot) {
	kind, _ := scenes.Lookup(kindName)
	scene, rng := kind.Draw(seed, nil), rand.New(rand.NewPCG(seed, 0))
	scene.Camera, scene.People, scene.Zones, scene.T60, scene.Array.SurveyError = nil, nil, nil, 0.5+0.4*rng.Float64(), 0
	scene.Duration = 1 + float64(count)*(seconds+3)
	var spots []Spot
	first, taller := 360*rng.Float64(), 0.07*rng.NormFloat64()
	for i, bearing := range []float64{0, 130, 225, 70, 290}[:count] {
		out := r2.Scale(0.22+0.12*rng.Float64(), floor.Heading(first+bearing+30*rng.Float64()))
		at, start := r2.Vec{X: scene.Size.X * (0.5 + out.X), Y: scene.Size.Y * (0.5 + out.Y)}, 1+float64(i)*(seconds+3)
		facing := floor.Azimuth(out, r2.Vec{}) + 25*rng.NormFloat64()
		person := simulator.Standing(at.X+0.04*rng.NormFloat64(), at.Y+0.04*rng.NormFloat64(), facing).Talking(start, start+seconds)
		person.Voice, person.Taller = voice.Synthetic(int(seed)), taller
		scene.People, spots = append(scene.People, person), append(spots, Spot{Mouth: r3.Vec{X: at.X, Y: at.Y, Z: human.StandingMouth}})
	}
	return scene, spots
}

// played is a scene that sounds as fast as it is heard.
type played simulator.Scene

func (p played) Run(ctx context.Context, deliver func(source.Block)) error {
	for step := range simulator.Scene(p).Steps() {
		if deliver(source.Block{Samples: step.Block}); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return io.EOF
}

// slips turn true positions into those that a careless installer writes down.
var slips = map[string]func(positions []r3.Vec, rng *rand.Rand){
	"none":     func([]r3.Vec, *rand.Rand) {},
	"turned":   func(positions []r3.Vec, rng *rand.Rand) { swing(positions, 1, 20+320*rng.Float64()) },
	"mirrored": func(positions []r3.Vec, rng *rand.Rand) { swing(positions, -1, 360*rng.Float64()) },
	"swapped": func(positions []r3.Vec, rng *rand.Rand) {
		two := rng.Perm(len(positions))
		positions[two[0]], positions[two[1]] = positions[two[1]], positions[two[0]]
	},
	"pair 0.4 m off": func(positions []r3.Vec, rng *rand.Rand) {
		first, offset := 2*rng.IntN(len(positions)/2), r2.Scale(0.4, floor.Heading(360*rng.Float64()))
		for m := first; m < first+2; m++ {
			positions[m] = r3.Add(positions[m], r3.Vec{X: offset.X, Y: offset.Y})
		}
	},
}

func swing(positions []r3.Vec, hand, degrees float64) {
	centre := simulator.Array{Microphones: positions}.Centre()
	for m, position := range positions {
		arm := r3.Sub(position, centre)
		arm.Y *= hand
		positions[m] = r3.Add(centre, r3.Rotate(arm, degrees*math.Pi/180, r3.Vec{Z: 1}))
	}
}

// restored reports whether microphones are within 0.2 m of their true places on the plan or, on a board, within 6 degrees.
func restored(microphones []array.Microphone, truth *array.Geometry) bool {
	reach := 0.1 * truth.Span() / 2
	if truth.Ranging() {
		reach = 0.2
	}
	return slices.EqualFunc(microphones, truth.Microphones, func(a, b array.Microphone) bool {
		return a.Channel == b.Channel && r2.Norm(floor.Below(r3.Sub(a.Position, b.Position))) <= reach
	})
}

// TestManyRooms gives the figures of docs/calibration.md.
func TestManyRooms(t *testing.T) {
	if *rooms == 0 {
		t.Skip("give -rooms")
	}
	for _, kind := range []string{"echoing", "puck", "ring", "line", "ceiling"} {
		type outcomes struct{ right, refused, wrong int }
		tally := map[int]map[string]outcomes{3: {}, 5: {}}
		for seed := range *rooms {
			scene, spots := walk(kind, 3000+seed, 5, 6)
			room, err := rig.Room(scene)
			check(t, err)
			heard, _, err := listen(t.Context(), room, played(scene), spots, nil)
			check(t, err)
			for name, slip := range slips {
				if name == "pair 0.4 m off" && !room.Array.Ranging() {
					continue
				}
				positions, microphones := slices.Clone(scene.Array.Microphones), slices.Clone(room.Array.Microphones)
				slip(positions, rand.New(rand.NewPCG(seed, 1)))
				for m := range microphones {
					microphones[m].Position = positions[m]
				}
				stated, err := array.New(microphones, nil)
				check(t, err)
				for count, bySlip := range tally {
					sum := bySlip[name]
					switch solution, err := resect.Solve(stated, heard[:count]); {
					case err != nil:
						sum.refused++
					case restored(solution.Microphones, room.Array):
						sum.right++
					default:
						sum.wrong++
					}
					bySlip[name] = sum
				}
			}
		}
		t.Logf("%s, right, refused and wrong by spots and slip: %v", kind, tally)
	}
}
