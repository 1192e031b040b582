package resect_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/array/resect"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/testrig"
)

var (
	mouths = []r3.Vec{{X: 1.2, Y: 1.1, Z: 1.55}, {X: 4.9, Y: 1.9, Z: 1.55}, {X: 2.4, Y: 4, Z: 1.55}, {X: 4.4, Y: 3.9, Z: 1.55}, {X: 3.3, Y: 0.9, Z: 1.55}}
	walls  = simulator.WallPairs(r3.Vec{X: 6, Y: 5, Z: 3}, 4).Microphones
	puck   = simulator.Ring(r3.Vec{X: 3, Y: 2.5, Z: 0.8}, 0.04, 6).Microphones
)

// hear returns the straight paths to some microphones, a millimetre off, from mouths that miss their spots by 3 cm.
func hear(microphones, mouths []r3.Vec) (spots []resect.Spot) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, mouth := range mouths {
		spot, clock := resect.Spot{Mouth: mouth}, 5*rng.Float64()
		mouth = r3.Add(mouth, r3.Scale(0.03, r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}))
		for _, m := range microphones {
			spot.Paths = append(spot.Paths, resect.Paths{{Length: r3.Norm(r3.Sub(m, mouth)) - clock + 0.001*rng.NormFloat64(), Strength: 1}})
		}
		spots = append(spots, spot)
	}
	return spots
}

func geometry(t *testing.T, positions []r3.Vec) *array.Geometry {
	t.Helper()
	var microphones []array.Microphone
	for m, position := range positions {
		microphones = append(microphones, array.Microphone{Channel: m + 1, Position: position})
	}
	g, err := array.New(microphones, nil)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// moved returns positions with those from one index up to another turned about their middle, and shifted.
func moved(positions []r3.Vec, from, to int, degrees float64, shift r3.Vec) []r3.Vec {
	positions, centre := slices.Clone(positions), simulator.Array{Microphones: positions[from:to]}.Centre()
	for m := from; m < to; m++ {
		positions[m] = r3.Add(r3.Add(centre, shift), r3.Rotate(r3.Sub(positions[m], centre), degrees*math.Pi/180, r3.Vec{Z: 1}))
	}
	return positions
}

func wired(positions []r3.Vec, order ...int) (rewired []r3.Vec) {
	for _, channel := range order {
		rewired = append(rewired, positions[channel-1])
	}
	return rewired
}

func TestEachSlipIsNamedAndUndone(t *testing.T) {
	boards := slices.Concat(moved(puck, 0, 6, 0, r3.Vec{X: -1.2}), moved(puck, 0, 6, 0, r3.Vec{X: 1.2}))
	for name, c := range map[string]struct {
		stated, real []r3.Vec
		says         string
		metres       float64
	}{
		"a turned board":        {puck, moved(puck, 0, 6, -115, r3.Vec{}), "degrees clockwise", 0.002},
		"a mirrored board":      {puck, wired(puck, 1, 6, 5, 4, 3, 2), "the array is mirrored", 0.002},
		"a turned, rewired one": {puck, wired(moved(puck, 0, 6, 40, r3.Vec{}), 1, 3, 2, 4, 5, 6), "channels 2 and 3 are swapped", 0.002},
		"a pair back to front":  {walls, wired(walls, 1, 2, 4, 3, 5, 6, 7, 8), "channels 3 and 4 are swapped", 0},
		"two pairs swapped":     {walls, wired(walls, 5, 6, 3, 4, 1, 2, 7, 8), "channels 2 and 6 are swapped", 0},
		"three cables crossed":  {walls, wired(walls, 1, 4, 3, 7, 5, 6, 2, 8), "channel 2 is the microphone listed as channel 4", 0},
		"a pair along the wall": {walls, moved(walls, 2, 4, 0, r3.Vec{X: 0.6}), "the mount of channels 3 and 4 is off by [+0.", 0.08},
		"one board of two":      {boards, moved(boards, 6, 12, 160, r3.Vec{}), "channels 7, 8, 9, 10, 11 and 12 is turned", 0.003},
	} {
		t.Run(name, func(t *testing.T) {
			solution, err := resect.Solve(geometry(t, c.stated), hear(c.real, mouths))
			if err != nil {
				t.Fatal(err)
			}
			for m, microphone := range solution.Microphones {
				if off := r3.Norm(r3.Sub(microphone.Position, c.real[m])); off > c.metres+1e-9 {
					t.Errorf("channel %d is still %.3f m off", m+1, off)
				}
			}
			if slips := strings.Join(solution.Slips, "\n"); !strings.Contains(slips, c.says) {
				t.Errorf("the slips lack %q:\n%s", c.says, slips)
			}
			if before, after := solution.Before.Residual, solution.After.Residual; after > 0.002 || before < 5*after {
				t.Errorf("the residual went from %.4f to %.4f m", before, after)
			}
		})
	}
}

func TestARightArrayIsLeftAloneDespiteEchoesADeadChannelAndAWrongSpot(t *testing.T) {
	spots := hear(walls, mouths)
	for i, spot := range spots {
		direct := spot.Paths[i][0].Length
		spot.Paths[i] = resect.Paths{{Length: direct + 1.3, Strength: 1}, {Length: direct, Strength: 0.6}}
		spot.Paths[7] = nil
	}
	spots[1].Paths[5][0].Length += 2
	spots[3].Mouth.X--
	solution, err := resect.Solve(geometry(t, walls), spots)
	if err != nil || solution.Slips != nil || !slices.Equal(solution.Strays, []int{3}) {
		t.Fatalf("got slips %q, strays %v and error %v", solution.Slips, solution.Strays, err)
	}
	if heard := solution.After.Heard[3]; math.Hypot(heard.X-mouths[3].X, heard.Y-mouths[3].Y) > 0.1 {
		t.Errorf("the talker at %v was heard at %v", mouths[3], heard)
	}
}

func TestSpotsThatCannotSupportACorrectionAreRefused(t *testing.T) {
	// Seen from the board, these lie on one line, which its mirror image shares.
	inLine := []r3.Vec{{X: 1, Y: 2.5, Z: 1.55}, {X: 4.5, Y: 2.5, Z: 1.55}, {X: 5.5, Y: 2.5, Z: 1.55}}
	_, err := resect.Solve(geometry(t, puck), hear(moved(puck, 0, 6, 70, r3.Vec{}), inLine))
	testrig.WantError(t, err, "cannot tell whether", "mirrored", "add spots")

	spots := hear(walls, mouths)
	spots[0].Mouth, spots[3].Mouth = spots[3].Mouth, spots[0].Mouth
	_, err = resect.Solve(geometry(t, walls), spots)
	testrig.WantError(t, err, "their order")

	spots = hear(walls, mouths[:3])
	spots[1].Mouth.Y += 1.5
	_, err = resect.Solve(geometry(t, walls), spots)
	testrig.WantError(t, err, "not to have been at spot 2")

	_, err = resect.Solve(geometry(t, puck), hear(simulator.Ring(r3.Vec{X: 3, Y: 2.5, Z: 0.8}, 0.4, 6).Microphones, mouths))
	testrig.WantError(t, err, "the spacing of the microphones")
}
