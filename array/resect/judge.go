package resect

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/array"
	"talkerd/floor"
)

const (
	// doubt is how far, in nats, a hypothesis must lead another to rule it out: 20 to 1.
	doubt = 3
	// Two hypotheses agree if no microphone differs by more than sameShift metres,
	// nor by more than sameShape of the array's span within the array.
	sameShift, sameShape = 0.25, 0.2
	// worstMisfit is the most, in nats a path, that a hypothesis may leave unexplained. One that moves a single
	// mount on the fewest spots is held to mountMisfit, since the mount's image in a wall may then fit as well.
	worstMisfit, mountMisfit = 2.6, 1.5
	// astray is how far from a spot, in metres, a talker no longer counts as at it.
	astray = 0.4
)

// judge says why the best fit cannot be trusted, if it cannot.
func (p *problem) judge(g *array.Geometry, best *fit, rivals []*fit) error {
	strays, mounts := p.strayed(best), ((best.moved | best.turned) >> 1).size()
	limit := worstMisfit
	if mounts > 0 && len(p.spots) == MinSpots {
		limit = mountMisfit
	}
	// Spots in the wrong order are a mirror image of the right ones, but for a few.
	misordered := len(strays) > len(p.spots)/3 || len(strays) > 0 && best.mirrored.has(whole)
	switch {
	case !(best.misfit <= limit*float64(len(p.residuals(best)))), 2*mounts > float64(len(p.parts)-1), misordered:
		return errors.New("no turn, mirror image, swap or offset of this array explains what was heard; " +
			"check the spots' coordinates and their order, and the spacing of the microphones; in an echoing room, add spots and keep a metre from the walls")
	case len(p.spots)-len(strays) < MinSpots:
		return fmt.Errorf("the talker seems not to have been at spot %d, which leaves too few; check its coordinates, and add a spot", strays[0]+1)
	}
	for _, rival := range rivals {
		if !rival.extends(best.hypothesis) && !p.agree(best, rival) {
			return fmt.Errorf("these spots cannot tell whether %s, or %s; add spots in other directions from the microphones", p.summary(g, best), p.summary(g, rival))
		}
	}
	return nil
}

// strayed returns the indices of the spots that f puts the talker well away from.
func (p *problem) strayed(f *fit) (spots []int) {
	for spot := range p.spots {
		if f.strays.has(spot) && r2.Norm(floor.Below(shift(f.x, p.spotAt(spot)))) > astray {
			spots = append(spots, spot)
		}
	}
	return spots
}

func (p *problem) agree(a, b *fit) bool {
	first, second := p.corrected(a), p.corrected(b)
	common := r3.Sub(shift(p.slips(a), whole), shift(p.slips(b), whole))
	for m := range first {
		if apart := r3.Sub(first[m], second[m]); r3.Norm(apart) > sameShift || r3.Norm(r3.Sub(apart, common)) > sameShape*p.span {
			return false
		}
	}
	return true
}
