// Package resect is geometry calibration: it finds where an array's microphones
// really are, by resection from known points. In go the array as it is stated and,
// for three or more known spots, the length of the path from each to each
// microphone, less an unknown constant. Out come the corrected microphones.
//
// So few paths cannot place every microphone freely. Instead the likely slips
// (swapped channels, and an array or a mount that is turned, mirrored or moved)
// are weighed against each other by Bayesian model comparison, which keeps a
// slip only if the paths demand it.
package resect

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
)

// The number of spots that Solve takes.
const (
	MinSpots = 3
	MaxSpots = 16
)

// Spot is where a talker's mouth was said to be, and what was heard from there.
type Spot struct {
	Mouth r3.Vec
	// Paths has an entry for each microphone. Two at least are not empty.
	Paths []Paths
}

// Solution is an array as the paths show it.
type Solution struct {
	// Microphones has the channels of the stated array, in its order.
	Microphones []array.Microphone
	// Slips says in words what was wrong. There are none if the stated array is right.
	Slips []string
	// These say what befell the array as a whole: it was mirrored in the x axis
	// and turned by Yaw degrees, both about its centroid, and then moved.
	Mirrored bool
	Yaw      float64
	Shift    r3.Vec
	// Rewired maps each stated channel to the one that its microphone is on. It is nil if none were swapped.
	Rewired map[int]int
	// Strays are the indices of the spots that the talker was not at.
	Strays []int
	// Before and After are the errors of the stated and the corrected array.
	Before, After Errors
}

// Solve corrects an array, or says why the spots cannot support that.
func Solve(g *array.Geometry, spots []Spot) (Solution, error) {
	p := &problem{layout: newLayout(g)}
	for _, spot := range spots {
		weighed := Spot{Mouth: spot.Mouth}
		for _, paths := range spot.Paths {
			weighed.Paths = append(weighed.Paths, paths.earlierFirst())
		}
		p.spots = append(p.spots, weighed)
	}
	fits := p.search()
	// Of the hypotheses that the paths leave open, the simplest is reported.
	fits = slices.DeleteFunc(slices.Clone(fits), func(f *fit) bool { return f.cost > fits[0].cost+doubt })
	best := slices.MinFunc(fits, func(a, b *fit) int {
		return cmp.Compare(a.hypothesis.cost(len(p.places)), b.hypothesis.cost(len(p.places)))
	})
	if err := p.judge(g, best, fits); err != nil {
		return Solution{}, err
	}
	solution := Solution{
		Microphones: slices.Clone(g.Microphones), Slips: p.describe(g, best), Strays: p.strayed(best),
		Mirrored: best.mirrored.has(whole), Yaw: degrees(p.slips(best)[yaw]), Shift: shift(p.slips(best), whole),
	}
	channels := map[int]int{}
	for m, position := range p.corrected(best) {
		solution.Microphones[m].Position = position
		channels[g.Microphones[best.place[m]].Channel] = g.Microphones[m].Channel
	}
	if best.place != faultless().place {
		solution.Rewired = channels
	}
	solution.Before, solution.After = p.errors(best)
	return solution, nil
}

// slips returns f's unknowns, with those at zero that its hypothesis holds to be as stated.
func (p *problem) slips(f *fit) []float64 {
	x := slices.Clone(f.x)
	for part := range p.parts {
		if !f.moved.has(part) && (!f.loose || part == whole) {
			clear(x[perPart*part:][:axes])
		}
		if !f.turned.has(part) {
			x[perPart*part+yaw] = 0
		}
	}
	return x
}

// corrected returns the position of each channel's microphone.
func (p *problem) corrected(f *fit) []r3.Vec {
	poses := p.pose(f.hypothesis, p.slips(f))
	positions := make([]r3.Vec, len(poses))
	for m := range positions {
		positions[m] = poses[f.place[m]].position
	}
	return positions
}

func degrees(radians float64) float64 { return math.Remainder(radians*180/math.Pi, 360) }
