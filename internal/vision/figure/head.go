package figure

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/internal/vision/change"
	"talkerd/picture"
)

const (
	// headShape is a head's height over its width, hair included.
	headShape = 1.2
	// narrowest and widest are the head widths sought, in cells: from 4 m away through a wide lens, to a close-up.
	narrowest, widest = 3.4, 60
	// leastFill is the silhouette inside a head, and leastRelief its excess over
	// the surroundings, below which the costlier evidence is not weighed.
	leastFill, leastRelief = 0.2, 0.05
	// skinWeight is small, since wood is skin-coloured, and backs of heads and infrared pictures are not.
	skinWeight = 0.5
	// roundWeight is large, since only the outline tells a head that is before someone else.
	roundWeight = 1.3
	// leastRound is the outline that even a dim head has. The trail that a walker leaves in the silhouette has none.
	leastRound = 0.15
	// Shoulders that are fullShoulders filled support a head in full. With none
	// it has leastSupport, and more up to closeSize cells wide: a dark, still trunk shows no motion.
	fullShoulders, leastSupport, closeSize = 0.45, 0.2, 40
	// chanceSize, in cells, marks down small heads, which chance makes more often than large ones.
	chanceSize = 2
	// Below lowHeads of the picture there are more hands and feet than heads. At its foot a head is worth lowDiscount less.
	lowHeads, lowDiscount = 0.5, 0.6
	// An edge counts in full where the silhouette is movingEdge filled.
	movingEdge = 0.4
	// edgeSoftness, in grey levels a cell, is the slope that counts as half an edge.
	edgeSoftness = 4
)

// head is a guess at one: its centre and width, in cells.
type head struct{ x, y, size float32 }

// scene is what heads are judged against.
type scene struct {
	*silhouette
	view *change.View
	// stretch is a cell's width over its height.
	stretch float32
}

// likeness says how much h looks like a person's head, from 0 to about 1.5: a
// moving, rounded patch with little moving beside or above it, and more below.
func (s *scene) likeness(h head) float32 {
	w, v := h.size, h.size*s.stretch
	part := func(left, top, right, bottom, outside float32) float32 {
		return s.mean(h.x+left*w, h.y+top*v, h.x+right*w, h.y+bottom*v, outside)
	}
	inside := part(-0.5, -0.55, 0, 0.5, 0)
	if inside < leastFill {
		return 0
	}
	inside = min(inside, part(0, -0.55, 0.5, 0.5, 0))
	if inside < leastFill {
		return 0
	}
	unknown := inside / 3 // for what is beyond the picture's edge
	left, right, above := part(-1.1, -0.6, -0.6, 0.3, unknown), part(0.6, -0.6, 1.1, 0.3, unknown), part(-0.5, -1.2, 0.5, -0.7, unknown)
	relief := inside - 0.7*(left+right+above)/3 - 0.3*max(left, right, above)
	if relief < leastRelief {
		return 0
	}
	shoulders := min(part(-1.2, 0.8, 0, 2.2, unknown), part(0, 0.8, 1.2, 2.2, unknown))
	support := float32(math.Sqrt(float64(min(leastSupport+w/closeSize+shoulders/fullShoulders, 1))))
	significance := (w + 1) / (w + 1 + chanceSize)
	significance *= 1 - lowDiscount*max(h.y/height-lowHeads, 0)/(1-lowHeads)
	round := s.roundness(h)
	return min(round/leastRound, 1) * (relief + roundWeight*round + skinWeight*inside*s.skin(h)) * support * significance
}

// rim holds the outward directions at which a head's outline is sampled.
var rim = func() (directions [12][2]float32) {
	for i := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(directions)))
		directions[i] = [2]float32{float32(cos), float32(sin)}
	}
	return directions
}()

// roundness is the share of h's outline along which the present picture has a
// moving edge. It tells a head from the smear that one has left.
func (s *scene) roundness(h head) float32 {
	luma, sum := s.view.Luma.V, float32(0)
	reaches := []float32{0.47, 0.42, 0.52}
	if h.size*(reaches[2]-reaches[1]) < 0.7 { // all within one cell
		reaches = reaches[:1]
	}
	for _, out := range &rim {
		var best float32
		for _, reach := range reaches {
			x, y := int(h.x+reach*h.size*out[0]), int(h.y+reach*h.size*headShape*s.stretch*out[1])
			if x < 1 || y < 1 || x >= width-1 || y >= height-1 {
				continue
			}
			i := y*width + x
			gx, gy := (luma[i+1]-luma[i-1])/2, (luma[i+width]-luma[i-width])/2
			across, along := vec.Magnitude(gx*out[0]+gy*out[1]), vec.Magnitude(gy*out[0]-gx*out[1])
			if edge := min(s.fill[i]/movingEdge, 1) * (across - along/2) / (across + along/2 + edgeSoftness); edge > best {
				best = edge
			}
		}
		sum += best
	}
	return sum / float32(len(rim))
}

// skin is the share of h's face that is skin-coloured.
func (s *scene) skin(h head) float32 {
	const pixels = picture.Width / width
	points, sum := [...][2]float32{{0, 0.1}, {-0.2, 0}, {0.2, 0}, {-0.15, 0.3}, {0.15, 0.3}}, float32(0)
	for _, at := range &points {
		sum += s.view.Skin(int(pixels*(h.x+at[0]*h.size)), int(pixels*(h.y+at[1]*h.size*s.stretch)))
	}
	return sum / float32(len(points))
}

// climb moves h uphill in likeness, by steps of the given share of its width, and returns where it ends.
func (s *scene) climb(h head, step float32, rounds int) (head, float32) {
	best := s.likeness(h)
	for range rounds {
		from, d := h, max(step*h.size, 0.5)
		for _, next := range [...]head{
			{from.x - d, from.y, from.size}, {from.x + d, from.y, from.size},
			{from.x, from.y - d, from.size}, {from.x, from.y + d, from.size},
			{from.x, from.y, max(from.size/(1+step), narrowest)}, {from.x, from.y, min(from.size*(1+step), widest)},
		} {
			if score := s.likeness(next); score > best {
				h, best = next, score
			}
		}
		if h == from {
			break
		}
	}
	return h, best
}

// same reports whether two guesses are at one head.
func (s *scene) same(a, b head) bool {
	reach := 0.9 * max(a.size, b.size)
	return vec.Magnitude(a.x-b.x) < reach && vec.Magnitude(a.y-b.y) < reach*s.stretch
}

// onBody reports whether a lies where the body and hands of b's owner are.
func (s *scene) onBody(a, b head) bool {
	below := (a.y - b.y) / (b.size * s.stretch)
	return below > 0.5 && below < 6 && vec.Magnitude(a.x-b.x) < min(0.8+0.6*below, 1.9)*b.size
}
