package scenes

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
	"talkerd/internal/rig/simulator"
)

func (d *draw) cocktail() {
	d.room(9, 7.5)
	d.T60 = d.between(0.35, 0.55)
	d.Area = simulator.Rectangle(0.5, 0.5, d.Size.X-0.5, 0.72*d.Size.Y)

	centre, first, talkers := d.at(d.between(0.42, 0.55), 0.47), d.between(-25, 25), d.count(2, 3)
	for _, azimuth := range []float64{0, 180, 250}[:talkers] {
		place := r2.Add(centre, r2.Scale(d.between(0.8, 1.3), floor.Heading(first+azimuth)))
		aside := r2.Add(place, r2.Scale(d.between(0.25, 0.5), floor.Heading(d.between(0, 360))))
		p := d.pace(stand(place, centre), aside, 0.3, 12)
		for i, stop := range p.Path {
			p.Path[i].Facing = floor.Azimuth(stop.Place, centre)
		}
		d.People = append(d.People, p)
	}
	d.converse()

	swayer := stand(r2.Add(centre, r2.Scale(1.1, floor.Heading(first+90))), centre)
	swayer.Habit = simulator.Swivels
	d.People = append(d.People, swayer, d.pace(stand(d.at(0.1, 0.27), centre), d.at(0.9, 0.25), 1.1, 25))

	corner := d.at(d.between(0.2, 0.8), 0.9)
	for i, talks := range simulator.Converse(2, simulator.Span{Start: 0.5, End: d.Duration}, d.rng) {
		p := stand(r2.Add(corner, r2.Vec{X: 0.9 * (float64(i) - 0.5)}), corner)
		p.Talks, p.Outsider, p.Level = talks, true, -6
		d.People = append(d.People, p)
	}
}

func (d *draw) occlusion() {
	d.room(8.5, 7)
	dress := d.rng.Uint64()
	for i, lane := range []float64{d.between(0.36, 0.44), d.between(0.54, 0.62)} {
		from, to := d.at(0.3+0.4*float64(i), lane), d.at(0.7-0.4*float64(i), lane+d.between(-0.03, 0.03))
		p := d.pace(stand(from, to), to, d.between(0.45, 0.8), 2)
		p.Dress = dress
		d.People = append(d.People, p)
	}
	d.converse()
	for _, lane := range []float64{0.78, 0.88} {
		from := d.at(d.between(0.15, 0.4), lane)
		d.People = append(d.People, d.pace(stand(from, d.at(0.5, 0)), d.at(d.between(0.6, 0.85), lane), 0.7, 5))
	}
}

func (d *draw) echoing() {
	const personalSpace = 1.0 // metres
	d.room(5, 5)
	d.T60, d.Camera, d.Area = d.between(0.72, 0.9), nil, simulator.Inset(d.Size, 0.3)
	for n := d.count(3, 5); len(d.People) < n; {
		place := d.at(d.between(0.16, 0.84), d.between(0.16, 0.84))
		if !slices.ContainsFunc(d.People, func(p simulator.Person) bool { return r2.Norm(r2.Sub(p.Last().Place, place)) < personalSpace }) {
			d.People = append(d.People, simulator.Person{Path: []simulator.Stop{{Place: place, Facing: d.between(0, 360), Seated: d.rng.IntN(2) == 0}}})
		}
	}
	d.converse()
}
