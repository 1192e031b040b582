package resect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

// startingBearings is the number of directions from which a talker is looked for.
const startingBearings = 8

// Errors says how far an array is from what it heard.
type Errors struct {
	// Heard is where on the floor the array, taken at its word, puts the talker of each spot.
	// Of a compact array's, only the bearing is measured.
	Heard []r2.Vec
	// Residual is the root mean square error of the paths, in metres, with the talker
	// near the spots. Paths that prove to be echoes are left out.
	Residual float64
}

// errors returns those of the stated array, and of the one that best corrects it.
func (p *problem) errors(best *fit) (before, after Errors) {
	stated := faultless()
	stated.strays = best.strays
	guess := slices.Clone(best.x)
	clear(guess[:p.spotAt(0)])
	direct := p.residuals(best)
	rms := func(residuals []float64) float64 {
		var squares, count float64
		for i, residual := range residuals {
			if math.Abs(direct[i]) < echoScales*p.noise() {
				squares, count = squares+residual*residual, count+1
			}
		}
		return math.Sqrt(squares / count)
	}
	after = Errors{p.locate(p.corrected(best)), rms(direct)}
	if slices.Equal(p.corrected(best), p.places) {
		return after, after
	}
	return Errors{p.locate(p.places), rms(p.residuals(p.fit(stated, guess, wide)))}, after
}

func (p *problem) residuals(f *fit) (all []float64) {
	p.trace(f.hypothesis, f.x, func(_ int, paths Paths, expected float64, _ []slope) {
		residual, _ := paths.match(expected, p.noise())
		all = append(all, residual)
	})
	return all
}

// locate finds each spot's talker with microphones at the given positions, as if they might have been anywhere.
func (p *problem) locate(positions []r3.Vec) []r2.Vec {
	rigid := &layout{
		places: positions, parts: p.parts[:1], mount: make([]int, len(positions)), centres: p.centres[:1], span: p.span, ranging: p.ranging,
	}
	anywhere := faultless()
	anywhere.strays = 1
	var heard []r2.Vec
	for _, spot := range p.spots {
		alone, arm := &problem{rigid, []Spot{spot}}, r3.Sub(spot.Mouth, p.centres[whole])
		fits := []*fit{alone.fit(anywhere, make([]float64, alone.unknowns()), narrow)}
		for i := range startingBearings {
			x, start := make([]float64, alone.unknowns()), r3.Sub(swing(arm, false, 2*math.Pi*float64(i)/startingBearings), arm)
			x[alone.spotAt(0)], x[alone.spotAt(0)+1] = start.X, start.Y
			fits = append(fits, alone.fit(anywhere, x, wide))
		}
		heard = append(heard, floor.Below(alone.mouth(slices.MinFunc(fits, byCost).x, 0)))
	}
	return heard
}
