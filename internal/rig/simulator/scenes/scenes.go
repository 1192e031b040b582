// Package scenes draws random scenes of known kinds. A kind and a seed go in,
// and out comes a room of its own size, echoes, noise, furniture, sensors,
// people and conversation.
package scenes

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/voice"
)

// Kind is a family of scenes.
type Kind struct {
	Name, About string
	// Seconds is the usual length of one.
	Seconds float64

	build func(*draw)
}

// Kinds lists every kind.
var Kinds = []Kind{
	{"meeting", "People round a table, some restless; a fan; a pair on each wall.", 90, (*draw).meeting},
	{"seat-swap", "Two trade seats halfway, and one walks to a whiteboard, talks there and returns.", 150, (*draw).seatSwap},
	{"cocktail", "People stand, talk and shift about; one is silent, one passes, and two chat outside the area.", 75, (*draw).cocktail},
	{"occlusion", "Two people dressed alike talk while walking past each other; two more move behind them.", 60, (*draw).occlusion},
	{"puck", "A 6-channel array on the table: channel 1 is a mix, 2 to 5 are microphones, 6 is playback.", 90, (*draw).puck},
	{"television", "A meeting with typing and knocks, and a screen that moves and talks inside an ignore zone.", 60, (*draw).television},
	{"nobody", "Nobody speaks: a loud fan, hum, typing, knocks, a door, and someone walking about.", 60, (*draw).nobody},
	{"bad-install", "One microphone fails, one is reversed, the pairs were measured 3 cm off, and the video is late.", 75, (*draw).badInstall},
	{"echoing", "A bare room with a T60 of about 0.8 s, no camera, and people who face any way.", 70, (*draw).echoing},
	{"one-mic", "A meeting with one table microphone and an uncalibrated camera.", 240, (*draw).oneMicrophone},
	{"ceiling", "A meeting under a ring of 16 microphones, with no camera.", 60, (*draw).ceiling},
	{"ring", "A meeting round a ring of 8 microphones on the table, with no camera.", 60, (*draw).ring},
	{"line", "A meeting before a bar of microphones under the camera.", 60, (*draw).line},
	{"far-end", "A call: the far end speaks from a loudspeaker, whose signal is on the reference channel.", 75, (*draw).farEnd},
	{"heated", "A meeting of people who cut in and talk on together for seconds, with no camera.", 60, (*draw).heated},
	{"heated-puck", "The same round a 4-microphone array on the table.", 60, (*draw).heatedPuck},
	{"wide-bar", "A meeting before four microphones about half a metre apart on one wall, with no pairs named and no camera.", 60, (*draw).wideBar},
	{"far-puck", "People 3 to 4.4 m from a 4-microphone table array, with a loud fan and no camera.", 60, (*draw).farPuck},
}

// Lookup returns the kind with a name.
func Lookup(name string) (Kind, bool) {
	i := slices.IndexFunc(Kinds, func(k Kind) bool { return k.Name == name })
	if i < 0 {
		return Kind{}, false
	}
	return Kinds[i], true
}

// Draw returns a scene of the kind. Its voices are clips of recorded speech at
// 16 kHz, one a person, and synthetic once those run out.
func (k Kind) Draw(seed uint64, clips [][]float32) simulator.Scene {
	name := fnv.New64a()
	name.Write([]byte(k.Name))
	rng := rand.New(rand.NewPCG(seed, name.Sum64()))
	d := &draw{Scene: simulator.NewScene(rng.Uint64(), k.Seconds), rng: rng}
	k.build(d)

	order, first := rng.Perm(len(clips)), rng.IntN(1000)
	cast := func(i int) voice.Voice {
		if i < len(order) {
			return voice.Voice{Clip: clips[order[i]]}
		}
		return voice.Synthetic(first + i)
	}
	for i := range d.People {
		p := &d.People[i]
		p.Voice, p.Level, p.Taller, p.Reserve = cast(i), p.Level+d.between(-4, 3), d.between(-0.1, 0.1), d.between(0, 0.5)
	}
	if d.Loudspeaker != nil {
		d.Loudspeaker.Voice = cast(len(d.People))
	}
	return d.Scene
}

// A draw is a scene being made.
type draw struct {
	simulator.Scene
	rng *rand.Rand
}

func (d *draw) between(low, high float64) float64 { return low + (high-low)*d.rng.Float64() }

// count returns a whole number from low to high.
func (d *draw) count(low, high int) int { return low + d.rng.IntN(high-low+1) }

// room makes a room about so many metres long and wide, with a pair on each wall, a camera and a fan.
func (d *draw) room(length, width float64) {
	d.Size = r3.Vec{X: length * d.between(0.88, 1.15), Y: width * d.between(0.92, 1.15), Z: d.between(2.6, 3.2)}
	d.T60, d.SNR, d.Gain = d.between(0.35, 0.6), d.between(24, 34), d.between(-12, 0)
	d.Area = simulator.Inset(d.Size, 0.4)

	d.Array = simulator.WallPairs(d.Size, 4)
	d.Array.SurveyError = 0.005
	spacing, height := d.between(0.25, 0.4), d.between(1.4, 2.1)
	for _, pair := range d.Array.Pairs {
		a, b := &d.Array.Microphones[pair[0]], &d.Array.Microphones[pair[1]]
		wall := r3.Unit(r3.Sub(*b, *a))
		*a = r3.Add(r3.Vec{X: a.X, Y: a.Y, Z: height}, r3.Scale(d.between(-0.7, 0.5), wall))
		*b = r3.Add(*a, r3.Scale(spacing, wall))
	}

	d.Camera = simulator.WallCamera(d.Size)
	d.Camera.Position.X += d.between(-0.5, 0.7)
	d.Camera.Position.Z = d.between(1.9, 2.5)
	d.Camera.FOV, d.Camera.Noise, d.Camera.Lag = d.between(84, 100), d.between(1, 3), d.between(0, 0.1)
	d.Camera.Calibration = simulator.ByLandmarks
	d.Noises = []simulator.Noise{{Kind: simulator.Fan, Position: d.byAWall(d.between(0.4, 2.4)), Level: d.between(-22, -13)}}
}

// byAWall returns a point 30 cm from a wall.
func (d *draw) byAWall(height float64) r3.Vec {
	corners, side := simulator.Inset(d.Size, 0.3), d.rng.IntN(4)
	return above(r2.Add(corners[side], r2.Scale(d.rng.Float64(), r2.Sub(corners[(side+1)%4], corners[side]))), height)
}

func above(place r2.Vec, height float64) r3.Vec { return r3.Vec{X: place.X, Y: place.Y, Z: height} }

// seat makes a room with n people round a table, who do not talk yet.
func (d *draw) seat(n int) {
	d.room(6.6, 5.3)
	centre := r2.Vec{X: d.Size.X/2 + d.between(-0.2, 0.2), Y: 0.55*d.Size.Y + d.between(-0.15, 0.1)}
	half := r2.Vec{X: d.between(1, 1.35), Y: d.between(0.45, 0.6)}
	d.Table = r2.Box{Min: r2.Sub(centre, half), Max: r2.Add(centre, half)}
	d.People = simulator.RoundTable(d.Table, n)
	habits := []simulator.Habit{simulator.TakesNotes, simulator.Swivels, simulator.Attentive, simulator.Attentive, simulator.Fidgets}
	for k, i := range d.rng.Perm(n) {
		seat := &d.People[i].Path[0]
		seat.Place = r2.Add(seat.Place, r2.Vec{X: d.between(-0.08, 0.08), Y: d.between(-0.08, 0.08)})
		seat.Facing += d.between(-20, 20)
		d.People[i].Habit = habits[k%len(habits)]
	}
}

// converse has the people talk from the second second to the end.
func (d *draw) converse() { d.Converse(2, d.Duration-0.7) }

// onTable returns a point on the table, near its middle.
func (d *draw) onTable() r3.Vec {
	return above(r2.Add(d.Table.Center(), r2.Vec{X: d.between(-0.3, 0.3), Y: d.between(-0.15, 0.15)}), 0.78)
}

// at returns the place that lies the given shares of the room's length and width from the origin.
func (d *draw) at(x, y float64) r2.Vec { return r2.Vec{X: x * d.Size.X, Y: y * d.Size.Y} }

// stand returns a person who stands at a place and faces another.
func stand(place, towards r2.Vec) simulator.Person {
	return simulator.Standing(place.X, place.Y, floor.Azimuth(place, towards))
}

// pace has a person walk to and fro between their place and another until the scene ends, with rests of up to some seconds.
func (d *draw) pace(p simulator.Person, other r2.Vec, speed, rest float64) simulator.Person {
	ends := [2]simulator.Stop{{Place: other, Facing: floor.Azimuth(other, p.Last().Place)}, p.Last()}
	for i := 0; p.Last().T < d.Duration; i++ {
		p = p.Walking(p.Last().T+d.between(0.3, 1)*rest, speed*d.between(0.85, 1.15), ends[i%2])
	}
	return p
}
