package daemon

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/internal/input/pcm"
	"talkerd/internal/rig/simulator"
	"talkerd/internal/rig/simulator/voice"
	"talkerd/picture"
)

const gatherings, gatheringSeconds = 12, 60

// day is an endless series of gatherings in one room. Each is rendered once, and played in a seeded order.
type day struct {
	room   simulator.Scene
	scenes [][]simulator.Step
	random *rand.Rand
	order  []int
	left   []simulator.Step // of the present gathering
}

func newDay() *day {
	d := &day{room: simulator.Demo(), random: rand.New(rand.NewPCG(24, 1))}
	for i := range gatherings {
		d.scenes = append(d.scenes, slices.Collect(d.gathering(i).Steps()))
	}
	return d
}

// gathering has up to five people, new to the room, come in, sit down, talk and leave. The first has nobody.
func (d *day) gathering(index int) simulator.Scene {
	const walk = 1.2 // metres a second
	door := simulator.Stop{Place: r2.Vec{X: 0.2, Y: 0.2}}
	scene := d.room
	scene.Duration, scene.Loop, scene.People = gatheringSeconds, 0, nil
	if index == 0 {
		return scene
	}
	seats := simulator.RoundTable(scene.Table, 6)
	for i, seat := range d.random.Perm(len(seats))[:2+index%4] {
		person := simulator.Person{Path: []simulator.Stop{door}, Voice: voice.Synthetic(5*index + i), Dress: d.random.Uint64()}
		scene.People = append(scene.People, person.Walking(float64(i), walk, seats[seat].Path[0]).Walking(gatheringSeconds-10+float64(i), walk, door))
	}
	scene.Converse(float64(3+index%4), gatheringSeconds-6)
	return scene
}

// next returns a block and a picture in memory of their own, as sources do, so that keeping either shows in the heap.
func (d *day) next() ([][]float32, *picture.Picture) {
	if len(d.left) == 0 {
		if len(d.order) == 0 {
			d.order = d.random.Perm(gatherings)
		}
		d.left, d.order = d.scenes[d.order[0]], d.order[1:]
	}
	step := d.left[0]
	d.left = d.left[1:]
	block, pic := pcm.NewBlock(len(step.Block)), picture.New(0, step.Picture.Aspect)
	for channel := range block {
		copy(block[channel], step.Block[channel])
	}
	copy(pic.Image.Y, step.Picture.Image.Y)
	copy(pic.Image.Cb, step.Picture.Image.Cb)
	copy(pic.Image.Cr, step.Picture.Image.Cr)
	return block, pic
}
