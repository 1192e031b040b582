package resect

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// bearings is the number of yaws from which the whole array is tried, seeds how many of those
	// are fitted, and climbs how many searches there are, with that from the room file.
	bearings, seeds, climbs = 36, 8, 4
	// swapsTried is how many of the most promising swaps are fitted at each step.
	swapsTried = 8
	// roughShare is the error in a path, as a share of the array's span, to allow for before anything is fitted.
	roughShare = 0.04
)

// search returns the hypotheses that it has fitted, the most probable first. It climbs, one slip at
// a time, from the room file and from the turns and mirror images that suit the paths best.
func (p *problem) search() []*fit {
	fits := []*fit{p.fit(faultless(), make([]float64, p.unknowns()), narrow)}
	for _, seed := range p.seeds() {
		fits = append(fits, p.fit(seed.hypothesis, seed.x, wide))
	}
	slices.SortStableFunc(fits[1:], byCost)
	climbed := map[hypothesis]float64{}
	for _, here := range fits[:min(len(fits), climbs)] {
		for {
			if cost, known := climbed[here.hypothesis]; known && cost < here.cost+1 {
				break
			}
			climbed[here.hypothesis] = here.cost
			around := append(p.neighbours(here), here)
			fits = append(fits, around...)
			best := slices.MinFunc(around, byCost)
			if best.cost > here.cost-1 {
				break
			}
			here = best
		}
	}
	slices.SortStableFunc(fits, byCost)
	return fits
}

func byCost(a, b *fit) int { return cmp.Compare(a.cost, b.cost) }

func (p *problem) seeds() []*fit {
	stated := &fit{hypothesis: faultless(), x: make([]float64, p.unknowns())}
	var turned []*fit
	for mirrored := range set(2) {
		if mirrored.has(whole) && p.line {
			break
		}
		var circle []*fit
		for i := range bearings {
			seed := &fit{hypothesis: faultless(), x: slices.Clone(stated.x)}
			seed.mirrored, seed.turned = mirrored, seed.turned.toggled(whole)
			if p.ranging { // It may have been turned about any point.
				seed.moved = seed.turned
			}
			seed.x[yaw] = math.Remainder(2*math.Pi*float64(i)/bearings, 2*math.Pi)
			circle = append(circle, p.rewired(seed))
		}
		for i, seed := range circle {
			if seed.cost <= min(circle[(i+1)%bearings].cost, circle[(i+bearings-1)%bearings].cost) {
				turned = append(turned, seed)
			}
		}
	}
	slices.SortStableFunc(turned, byCost)
	all := append([]*fit{p.rewired(stated)}, turned[:min(len(turned), seeds)]...)
	for _, seed := range all {
		seed.loose = len(p.parts) > 1
	}
	return all
}

// rewired makes every swap that a rough look at the paths calls for. The cost that it sets is as rough.
func (p *problem) rewired(f *fit) *fit {
	table := p.mismatches(f)
	best := &fit{hypothesis: f.hypothesis, x: f.x, cost: table.cost(f.hypothesis)}
	for {
		next := table.swaps(best.hypothesis)[0]
		if next.cost >= best.cost {
			return best
		}
		best.hypothesis, best.cost = next.hypothesis, next.cost
	}
}

// mismatches holds how badly each channel's paths suit each stated place.
type mismatches [][]float64

func (p *problem) mismatches(f *fit) mismatches {
	poses, table := p.pose(f.hypothesis, f.x), make(mismatches, len(p.places))
	for m := range table {
		table[m] = make([]float64, len(poses))
	}
	for spot, heard := range p.spots {
		// The mean path is the same however the channels are wired, so it sets the clock.
		var offset, count float64
		lengths := make([]float64, len(poses))
		for place, pose := range poses {
			lengths[place] = r3.Norm(r3.Sub(pose.position, p.mouth(f.x, spot)))
		}
		for m, paths := range heard.Paths {
			if len(paths) > 0 {
				offset, count = offset+paths[0].Length-lengths[f.place[m]], count+1
			}
		}
		for m, paths := range heard.Paths {
			for place := 0; place < len(lengths) && len(paths) > 0; place++ {
				_, surprise := paths.match(lengths[place]+offset/count, p.noise()+roughShare*p.span)
				table[m][place] += surprise
			}
		}
	}
	return table
}

func (t mismatches) cost(s hypothesis) float64 {
	cost := s.cost(len(t))
	for m, row := range t {
		cost += row[s.place[m]]
	}
	return cost
}

// swaps returns the hypotheses that are one swap from s, the most promising first.
func (t mismatches) swaps(s hypothesis) []*fit {
	var all []*fit
	for a := range t {
		for b := range a {
			all = append(all, &fit{hypothesis: s.swapped(a, b), cost: t.cost(s.swapped(a, b))})
		}
	}
	slices.SortStableFunc(all, byCost)
	return all
}

// neighbours fits the hypotheses that have one slip more or less than f's.
func (p *problem) neighbours(f *fit) []*fit {
	var around []*fit
	try := func(tolerance float64, change func(*hypothesis)) {
		s := f.hypothesis
		change(&s)
		around = append(around, p.fit(s, f.x, tolerance))
	}
	swaps := p.mismatches(f).swaps(f.hypothesis)
	for _, swap := range swaps[:min(len(swaps), swapsTried)] {
		around = append(around, p.fit(swap.hypothesis, f.x, narrow))
	}
	for part, places := range p.parts {
		try(wide, func(s *hypothesis) { s.moved = s.moved.toggled(part) })
		try(narrow, func(s *hypothesis) { s.moved = s.moved.toggled(part) })
		if f.turned.has(part) {
			try(narrow, func(s *hypothesis) { s.turned, s.mirrored = s.turned.toggled(part), s.mirrored&^(1<<part) })
		} else if len(places) > 1 {
			around = append(around, p.turns(f, part)...)
		}
		// The two ends of a pair lie closer together than a rough look can tell.
		if len(places) == 2 {
			try(narrow, func(s *hypothesis) {
				*s = s.swapped(slices.Index(s.place[:], uint8(places[0])), slices.Index(s.place[:], uint8(places[1])))
			})
		}
	}
	if len(p.parts) > 1 {
		try(narrow, func(s *hypothesis) { s.loose = !s.loose })
	}
	for spot := range p.spots {
		try(wide, func(s *hypothesis) { s.strays = s.strays.toggled(spot) })
	}
	// The spots may have settled on echoes while another slip was still unexplained.
	afresh := slices.Clone(f.x)
	clear(afresh[p.spotAt(0):])
	return append(around, p.fit(f.hypothesis, afresh, narrow))
}

// turns fits f's hypothesis with a part turned. The seeds have tried the whole
// array all round; a mount is tried from each quarter, and mirrored. A pair turned further is a swap.
func (p *problem) turns(f *fit, part int) []*fit {
	s, x := f.hypothesis, slices.Clone(f.x)
	s.turned = s.turned.toggled(part)
	if part == whole {
		return []*fit{p.fit(s, x, narrow)}
	}
	var fits []*fit
	for _, quarters := range []float64{0.5, -0.5, 1.5, -1.5}[:min(2*len(p.parts[part])-2, 4)] {
		x[perPart*part+yaw] = quarters * math.Pi / 2
		fits = append(fits, p.fit(s, x, wide))
		if mirror := s; len(p.parts[part]) > 2 {
			mirror.mirrored = s.mirrored.toggled(part)
			fits = append(fits, p.fit(mirror, x, wide))
		}
	}
	return fits
}
