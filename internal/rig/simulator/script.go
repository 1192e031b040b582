package simulator

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

// Converse returns when each of n people speaks in a conversation that fills
// a span. Everyone has a turn before anyone has a third. Turns last 1 to 12 s,
// a fifth of them start before the last has ended, and long ones draw an "mm-hm".
func Converse(n int, span Span, rng *rand.Rand) [][]Span {
	const murmur = 0.4 // seconds
	talks, last := make([][]Span, n), -1
	var waiting []int
	for t := span.Start; t < span.End-1; {
		if len(waiting) == 0 {
			waiting = append(rng.Perm(n), rng.IntN(n))
		}
		who := waiting[0]
		if waiting = waiting[1:]; who == last && n > 1 {
			continue
		}
		turn := Span{t, min(t+min(1+1.9*(rng.ExpFloat64()+rng.ExpFloat64()), 12), span.End)}
		talks[who], last = append(talks[who], turn), who
		if other := rng.IntN(n); other != who && turn.End-turn.Start > 4 && rng.Float64() < 0.6 {
			at := between(rng, turn.Start+1.2, turn.End-1.5)
			talks[other] = append(talks[other], Span{at, at + murmur})
		}
		switch chance := rng.Float64(); {
		case chance < 0.2 && n > 1 && turn.End-turn.Start > 2:
			t = turn.End - between(rng, 0.1, 0.45)
		case chance < 0.88:
			t = turn.End + between(rng, 0.2, 1)
		default:
			t = turn.End + between(rng, 1.5, 4)
		}
	}
	return talks
}

// Argue is Converse for people who cut in: over half of the turns start 1 to 3 s before the last has ended.
func Argue(n int, span Span, rng *rand.Rand) [][]Span {
	talks, who := make([][]Span, n), rng.IntN(n)
	for t := span.Start; t < span.End-2; who = (who + 1 + rng.IntN(max(n-1, 1))) % n {
		end := min(t+between(rng, 6.5, 11), span.End)
		talks[who] = append(talks[who], Span{t, end})
		if t = end + between(rng, 0.3, 1); n > 1 && end < span.End && rng.Float64() < 0.65 {
			t = end - between(rng, 1, 3)
		}
	}
	return talks
}

// Converse has all the scene's people, outsiders apart, talk with each other during a span.
func (s *Scene) Converse(start, end float64) {
	s.People = slices.Clone(s.People)
	var talkers []*Person
	for i := range s.People {
		if !s.People[i].Outsider {
			talkers = append(talkers, &s.People[i])
		}
	}
	for i, talks := range Converse(len(talkers), Span{start, end}, s.random(forScript+int(start))) {
		talkers[i].Talks = slices.Concat(talkers[i].Talks, talks)
	}
}

// RoundTable returns n people who sit round a table and face it. They fill the
// far side and the ends, where a WallCamera sees their faces, before the near side.
func RoundTable(table r2.Box, n int) []Person {
	const elbowRoom, pulledOut = 0.75, 0.35 // metres
	centre, width := table.Center(), table.Size().X
	side := func(count int, y, facing float64) (people []Person) {
		for i := range count {
			people = append(people, Seated(table.Min.X+width*(float64(i)+0.5)/float64(count), y, facing))
		}
		return people
	}
	ends := []Person{Seated(table.Min.X-pulledOut, centre.Y, 0), Seated(table.Max.X+pulledOut, centre.Y, 180)}[:min(n/2, 2)]
	far := min(n-len(ends), max(int(width/elbowRoom), (n-1)/2))
	people := slices.Concat(side(far, table.Max.Y+pulledOut, 270), ends, side(n-len(ends)-far, table.Min.Y-pulledOut, 90))
	for _, p := range people {
		seat := &p.Path[0]
		seat.Facing = turn(seat.Facing, floor.Azimuth(seat.Place, centre), 0.5)
	}
	return people
}

// Meeting returns NewScene with a table, a camera, and n people who talk from the first second on.
func Meeting(seed uint64, duration float64, n int) Scene {
	s := NewScene(seed, duration)
	s.Table, s.Camera = r2.NewBox(1.8, 2.2, 4.2, 3.3), WallCamera(s.Size)
	s.People = RoundTable(s.Table, n)
	s.Converse(1, duration-0.5)
	return s
}

// Demo returns an endless meeting of four. One of them gets up, talks on the
// way to the whiteboard and at it, and sits down again.
func Demo() Scene {
	const loop, stroll = 64, 0.7 // seconds; metres a second
	s := Meeting(7, loop, 4)
	s.Duration, s.Loop, s.T60 = 0, loop, 0.35
	s.Noises = []Noise{{Kind: Fan, Position: r3.Vec{X: 0.3, Y: 0.4, Z: 2.4}, Level: -26}}
	s.Zones = []Zone{
		{Name: "whiteboard", Area: Rectangle(4.4, 3.6, 5.6, 4.6)},
		{Name: "table-left", Area: Rectangle(0.9, 1.6, 3, 4.2)},
		{Name: "table-right", Area: Rectangle(3, 1.6, 5.1, 4.2)},
	}
	for i, talks := range [][]Span{
		{{1, 4.5}, {24.5, 28}, {42, 46.5}, {58.5, 62.5}},
		{{5.3, 8.5}, {33, 37}, {51.5, 54}},
		{{9.3, 12.5}, {37.8, 41.2}, {54.7, 57.8}},
		{{13.3, 23.6}, {28.8, 32.2}, {47.3, 50.8}},
	} {
		s.People[i].Talks = talks
	}
	s.People[1].Habit, s.People[2].Habit = TakesNotes, Swivels
	walker, corner := s.People[3], r2.Vec{X: 5.25, Y: 3.1}
	s.People[3] = walker.
		Walking(15.5, stroll, Stop{Place: r2.Vec{X: 5, Y: 4.15}, Facing: 225}, corner).
		Walking(34, stroll, walker.Path[0], corner)
	return s
}
