package figure

import "talkerd/internal/dsp/vec"

// lookSide is how many samples a look has each way.
const lookSide = 4

// look is a coarse grid over a head, of its brightness or of one plane of its colour.
type look [lookSide * lookSide]float32

// lookAt samples a plane of the view's size.
func lookAt[T uint8 | float32](plane []T, h head, stretch float32) (grid look) {
	step := h.size / (lookSide + 1)
	for i := range grid {
		column, row := float32(i%lookSide)-(lookSide-1)/2.0, float32(i/lookSide)-(lookSide-1)/2.0
		x, y := int(h.x+column*step), int(h.y+row*step*headShape*stretch)
		grid[i] = float32(plane[min(max(y, 0), height-1)*width+min(max(x, 0), width-1)])
	}
	return grid
}

func (s *scene) brightness(h head) look { return lookAt(s.view.Luma.V, h, s.stretch) }

// appearance returns the looks of the brightness and of both planes of colour.
func (s *scene) appearance(h head) [3]look {
	return [3]look{s.brightness(h), lookAt(s.view.Image.Cb, h, s.stretch), lookAt(s.view.Image.Cr, h, s.stretch)}
}

// gap returns the mean difference between two looks.
func (l *look) gap(other look) (mean float32) {
	for i, v := range l {
		mean += vec.Magnitude(v-other[i]) / float32(len(l))
	}
	return mean
}

// approach moves l a share of the way to other.
func (l *look) approach(other *look, share float32) {
	for i, v := range other {
		l[i] += share * (v - l[i])
	}
}
