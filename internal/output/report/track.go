package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
	"talkerd/fusion"
)

const (
	cellSize    = 0.1 // metres; places this close are drawn as one
	longestStep = 0.4 // metres a frame; a longer one is a jump, and is not drawn
	// mostCells bounds the places drawn for one speaker: those where they spoke longest.
	mostCells = 250
	// strayShare is the share of a speaker's frames, on each side, that may fall off the plan.
	strayShare = 0.01
)

// A fix is where one frame put the talker.
type fix struct {
	t       float64
	place   r2.Vec // if located, else the unit vector of the bearing
	located bool
}

func newFix(frame fusion.Frame) fix {
	if frame.X.Known {
		return fix{frame.T, r2.Vec{X: frame.X.Value, Y: frame.Y.Value}, true}
	}
	return fix{frame.T, floor.Heading(frame.Azimuth.Value), false}
}

// A cell is a square of the floor in which a speaker was heard.
type cell struct {
	centre r2.Vec // the mean of the places in it
	frames int
	from   *cell // where they first walked in from, if they did
}

// visited is where one speaker was.
type visited struct {
	cells []*cell // the longest visited first
	// located is false if most frames gave only a bearing. The cells then lie rayLength from the array.
	located bool
}

func visit(fixes []fix, speaker row, array r2.Vec) visited {
	var own []fix
	votes := 0
	for _, f := range fixes {
		if speaker.spoke(f.t) {
			if own = append(own, f); f.located {
				votes++
			}
		}
	}
	v := visited{located: 2*votes > len(own)}
	cells := map[r2.Vec]*cell{}
	var last fix
	var before *cell
	for _, f := range own {
		if f.located != v.located {
			continue
		}
		if !f.located {
			f.place = r2.Add(array, r2.Scale(rayLength, f.place))
		}
		square := r2.Vec{X: math.Round(f.place.X / cellSize), Y: math.Round(f.place.Y / cellSize)}
		c, seen := cells[square]
		if !seen {
			c = &cell{}
			cells[square], v.cells = c, append(v.cells, c)
			if f.t-last.t < 1.5*fusion.FramePeriod && r2.Norm(r2.Sub(f.place, last.place)) < longestStep {
				c.from = before
			}
		}
		c.frames++
		c.centre = r2.Add(c.centre, r2.Scale(1/float64(c.frames), r2.Sub(f.place, c.centre)))
		last, before = f, c
	}
	slices.SortStableFunc(v.cells, func(a, b *cell) int { return b.frames - a.frames })
	v.cells = v.cells[:min(len(v.cells), mostCells)]
	return v
}

// extent returns the corners of what the plan must show of a speaker: all but a few strays.
func (v visited) extent() floor.Polygon {
	var xs, ys []float64
	for _, c := range v.cells {
		xs, ys = append(xs, slices.Repeat([]float64{c.centre.X}, c.frames)...), append(ys, slices.Repeat([]float64{c.centre.Y}, c.frames)...)
	}
	if len(xs) == 0 {
		return nil
	}
	slices.Sort(xs)
	slices.Sort(ys)
	low := int(strayShare * float64(len(xs)))
	high := len(xs) - 1 - low
	return floor.Polygon{{X: xs[low], Y: ys[low]}, {X: xs[high], Y: ys[high]}}
}

// A track is one speaker on the plan.
type track struct {
	Label  string
	Colour colour
	// Home is where they spoke longest, and Dots all places, with an area that grows with the time there.
	Home dot
	Dots []dot
	// Steps is the path of their moves, or of the ray to Home.
	Steps string
}

func (p *plan) track(v visited, speaker row, array r2.Vec) track {
	const smallest, largest = 2, 14 // radii
	home := v.cells[0]
	t := track{Label: speaker.Label(), Colour: speaker.Colour, Home: p.at(home.centre)}
	for _, c := range v.cells {
		d := p.at(c.centre)
		d.R = max(int(largest*math.Sqrt(float64(c.frames)/float64(home.frames))+0.5), smallest)
		if t.Dots = append(t.Dots, d); c.from != nil {
			t.Steps += p.line(c.from.centre, c.centre)
		}
	}
	if !v.located {
		t.Steps = p.line(array, home.centre)
	}
	return t
}
