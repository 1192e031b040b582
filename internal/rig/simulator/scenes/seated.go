package scenes

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
	"talkerd/internal/rig/simulator"
)

func (d *draw) meeting() {
	d.seat(d.count(3, 6))
	d.converse()
}

func (d *draw) seatSwap() {
	d.seat(d.count(4, 5))
	d.converse()
	order := d.rng.Perm(len(d.People))
	a, b, presenter := &d.People[order[0]], &d.People[order[1]], &d.People[order[2]]
	seatA, seatB, halfway := a.Last(), b.Last(), d.Duration*d.between(0.42, 0.52)
	*a, *b = d.goRound(*a, halfway, seatB, 0.75), d.goRound(*b, halfway+1.5, seatA, 1)

	// The presenter's longest late turn is spoken at the whiteboard.
	talk := simulator.Span{Start: 0.7 * d.Duration, End: 0.7 * d.Duration}
	for _, t := range presenter.Talks {
		if t.Start > halfway+15 && t.End-t.Start > talk.End-talk.Start {
			talk = t
		}
	}
	seat, whiteboard := presenter.Last(), simulator.Stop{Place: r2.Vec{X: d.Size.X * d.between(0.7, 0.85), Y: d.Size.Y - 0.6}, Facing: 240}
	*presenter = d.goRound(d.goRound(*presenter, talk.Start-3, whiteboard, 0.8), talk.End+d.between(1, 12), seat, 0.8)
}

// goRound has a person walk to a stop by the shorter way round the table, keeping some metres from it.
func (d *draw) goRound(p simulator.Person, leave float64, to simulator.Stop, clearance float64) simulator.Person {
	centre, margin := d.Table.Center(), r2.Vec{X: clearance, Y: clearance}
	start := floor.Azimuth(centre, p.Last().Place)
	whole := floor.Turn(start, floor.Azimuth(centre, to.Place))
	share := func(corner r2.Vec) float64 { return floor.Turn(start, floor.Azimuth(centre, corner)) / whole }
	corners := slices.DeleteFunc(r2.Box{Min: r2.Sub(d.Table.Min, margin), Max: r2.Add(d.Table.Max, margin)}.Vertices(),
		func(corner r2.Vec) bool { return share(corner) <= 0 || share(corner) >= 1 })
	slices.SortFunc(corners, func(a, b r2.Vec) int { return cmp.Compare(share(a), share(b)) })
	return p.Walking(leave, d.between(0.7, 1), to, corners...)
}

func (d *draw) puck() {
	d.seat(d.count(3, 5))
	d.converse()
	d.Noises[0].Level = d.between(-13, -8)
	d.Array = simulator.Ring(d.onTable(), 0.032, 4)
	d.Array.Mix, d.Array.Reference, d.Camera.Calibration = true, true, simulator.ByPose
}

func (d *draw) heated() {
	d.seat(d.count(3, 5))
	d.Camera = nil
	for i, talks := range simulator.Argue(len(d.People), simulator.Span{Start: 2, End: d.Duration - 0.7}, d.rng) {
		d.People[i].Talks = talks
	}
}

func (d *draw) heatedPuck() {
	d.heated()
	d.Array = simulator.Ring(d.onTable(), 0.032, 4)
}

func (d *draw) wideBar() {
	d.meeting()
	d.Array, d.Camera = simulator.Line(r3.Vec{X: d.Table.Center().X + d.between(-0.4, 0.4), Y: 0.12, Z: d.between(1.4, 2)}, 0, d.between(0.52, 0.7), 4), nil
}

func (d *draw) farPuck() {
	d.room(8.2, 7.4)
	d.T60, d.Camera, d.Noises[0].Level = d.between(0.5, 0.65), nil, d.between(-13, -7)
	puck := r2.Vec{X: d.between(1.4, 1.9), Y: d.between(1.4, 1.9)}
	d.Array = simulator.Ring(above(puck, 0.78), 0.032, 4)
	for i := range 3 {
		place := r2.Add(puck, r2.Scale(d.between(3, 4.4), floor.Heading(40*float64(i)+d.between(-3, 13))))
		d.People = append(d.People, simulator.Seated(place.X, place.Y, floor.Azimuth(place, puck)+d.between(-60, 60)))
	}
	d.converse()
}

func (d *draw) oneMicrophone() {
	d.seat(d.count(4, 6))
	d.converse()
	d.Noises[0].Level = d.between(-13, -8)
	d.Array, d.Camera.Calibration = simulator.Single(d.onTable()), simulator.Uncalibrated
}

func (d *draw) ceiling() {
	d.meeting()
	d.Array, d.Camera = simulator.Ring(above(floor.Below(d.onTable()), d.Size.Z-0.03), d.between(0.2, 0.3), 16), nil
}

func (d *draw) ring() {
	d.meeting()
	d.Array, d.Camera = simulator.Ring(d.onTable(), d.between(0.05, 0.1), 8), nil
}

func (d *draw) line() {
	d.meeting()
	d.Array = simulator.Line(r3.Vec{X: d.Camera.Position.X, Y: 0.1, Z: d.between(1, 1.5)}, 0, d.between(0.04, 0.07), 2*d.count(2, 4))
}

func (d *draw) badInstall() {
	d.meeting()
	d.Array.SurveyError, d.Camera.Lag = 0.03, d.between(0.25, 0.5)
	pairs := d.rng.Perm(len(d.Array.Pairs))
	failure := []simulator.FaultKind{simulator.Dead, simulator.Dead, simulator.Clipping, simulator.Noisy}[d.rng.IntN(4)]
	d.Array.Faults = []simulator.Fault{
		{Microphone: d.Array.Pairs[pairs[0]][d.rng.IntN(2)], Kind: failure, From: max(d.between(-30, 30), 0)},
		{Microphone: d.Array.Pairs[pairs[1]][d.rng.IntN(2)], Kind: simulator.Reversed},
	}
}

// office adds typing at the table and knocks on a wall.
func (d *draw) office() {
	d.Noises = append(d.Noises,
		simulator.Noise{Kind: simulator.Typing, Position: d.onTable(), Level: d.between(-2, 4)},
		simulator.Noise{Kind: simulator.Knocks, Position: d.byAWall(1.2), Level: d.between(4, 10)})
}

// screen hangs a screen with a loudspeaker on the far wall.
func (d *draw) screen() {
	x := d.Size.X * d.between(0.68, 0.8)
	if d.rng.IntN(2) == 0 {
		x = d.Size.X - x
	}
	d.Loudspeaker = &simulator.Loudspeaker{Position: r3.Vec{X: x, Y: d.Size.Y - 0.15, Z: 1.45}, Facing: 270, Screen: true}
}

func (d *draw) television() {
	d.seat(d.count(3, 4))
	d.converse()
	d.office()
	d.screen()
	set := d.Loudspeaker
	set.Level = d.between(-7, -2)
	for t := 0.5; t < d.Duration; {
		talk := simulator.Span{Start: t, End: t + d.between(4, 12)}
		set.Talks, t = append(set.Talks, talk), talk.End+d.between(0.5, 4)
	}
	d.Area = simulator.Inset(d.Size, 0.05)
	d.Zones = []simulator.Zone{{Name: "screen", Ignore: true, Area: simulator.Rectangle(set.Position.X-0.8, d.Size.Y-0.6, set.Position.X+0.8, d.Size.Y)}}
}

func (d *draw) farEnd() {
	d.seat(d.count(2, 4))
	d.screen()
	d.Array.Reference, d.Loudspeaker.Level, d.Loudspeaker.Delay = true, d.between(-2, 4), d.between(0.005, 0.08)
	d.Area = simulator.Inset(d.Size, 0.05)
	// The far end takes the turns of two people.
	talks := simulator.Converse(len(d.People)+2, simulator.Span{Start: 2, End: d.Duration - 0.7}, d.rng)
	for i := range d.People {
		d.People[i].Talks = talks[i]
	}
	d.Loudspeaker.Talks = slices.Concat(talks[len(d.People):]...)
}

func (d *draw) nobody() {
	d.seat(d.count(1, 3))
	d.Noises[0].Level = d.between(-8, -2)
	d.office()
	d.Noises = append(d.Noises,
		simulator.Noise{Kind: simulator.Door, Position: d.byAWall(1), Level: d.between(6, 12)},
		simulator.Noise{Kind: simulator.Hum, Level: d.between(-25, -12)},
		simulator.Noise{Kind: simulator.Offset, Level: -10})
	d.People = append(d.People, d.pace(stand(d.at(0.15, 0.88), d.at(1, 0.88)), d.at(0.85, 0.88), 0.9, 4))
}
