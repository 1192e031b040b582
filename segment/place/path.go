package place

import "math"

const (
	// roamerShare of people do not keep to a seat.
	roamerShare = 0.03
	// A turn that ends several times walkMetres from its start was spoken on the move, which a sitter does with the probability walkingSitter.
	walkMetres    = 0.15
	walkingSitter = 0.01
)

// Path weighs the places of a run of turns as those of one person, who either
// keeps to a seat or roams. A move tells against a sitter each time, but against a
// roamer only once. Its zero value has no turns.
type Path struct {
	// last is their latest place, and former the one that they left for it.
	last, former    *Fix
	sitting, roving float64
}

// Visit adds a turn that starts and ends at two fixes, which must not change afterwards.
func (p *Path) Visit(start, end *Fix) {
	if p.last != nil && start.Known {
		m := Between(p.last, start)
		p.sitting, p.roving = p.sitting+m.link(Settled, Returning(p.former, start, 1)), p.roving+m.link(Roaming, 1)
		if m.Staying < 1 {
			p.former = p.last
		}
	}
	if start.Known && end.Known && density(start, end, walkMetres) < 1 {
		p.sitting, p.roving = p.sitting+math.Log(walkingSitter), p.roving+math.Log(Roaming)
	}
	if end.Known {
		p.last = end
	}
}

// Restlessness returns the probability that the person has gone somewhere else before their next turn.
func (p *Path) Restlessness() float64 {
	roams := roamerShare * math.Exp(p.roving-p.Evidence())
	return Settled + roams*(Roaming-Settled)
}

// Evidence returns the log of how much likelier the places are as one person's than each drawn at random.
func (p *Path) Evidence() float64 {
	top := max(p.sitting, p.roving)
	return top + math.Log((1-roamerShare)*math.Exp(p.sitting-top)+roamerShare*math.Exp(p.roving-top))
}
