package picture

import (
	"image"

	"talkerd/internal/dsp/vec"
)

// Map is a grid of values that spans the whole picture, row by row from the top left.
type Map struct {
	W, H int
	V    []float32
}

// NewMap returns a map of w by h zeros.
func NewMap(w, h int) *Map { return &Map{W: w, H: h, V: make([]float32, w*h)} }

// Row returns row y, sharing the map's storage.
func (m *Map) Row(y int) []float32 { return m.V[y*m.W : (y+1)*m.W] }

// CellBox returns the part of the picture that V[i] covers.
func (m *Map) CellBox(i int) Box {
	x, y, w, h := float64(i%m.W), float64(i/m.W), float64(m.W), float64(m.H)
	return Box{x / w, y / h, (x + 1) / w, (y + 1) / h}
}

// Within returns the columns and rows of the cells whose centres lie in b.
func (m *Map) Within(b Box) image.Rectangle {
	edge := func(at float64, cells int) int { return int(min(max(at, 0), 1)*float64(cells) + 0.5) }
	from := image.Pt(edge(b[0], m.W), edge(b[1], m.H))
	return image.Rectangle{Min: from, Max: image.Pt(max(edge(b[2], m.W), from.X), max(edge(b[3], m.H), from.Y))}
}

// SumIn returns the sum of the cells whose centres lie in b.
func (m *Map) SumIn(b Box) float64 {
	cells, sum := m.Within(b), float32(0)
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		sum += vec.Sum(m.Row(y)[cells.Min.X:cells.Max.X])
	}
	return float64(sum)
}

// MeanIn returns the mean of the cells whose centres lie in b, or 0 if there are none.
func (m *Map) MeanIn(b Box) float64 {
	cells := m.Within(b)
	return m.SumIn(b) / float64(max(cells.Dx()*cells.Dy(), 1))
}

// Gradient sets across and down, which start as zeros, to the central differences of m. On the border they stay zero.
func Gradient(across, down []float32, m *Map) {
	vec.Sub(across[1:], m.V[2:], m.V)
	vec.Scale(across, across, 0.5)
	for row := range m.H {
		across[row*m.W], across[(row+1)*m.W-1] = 0, 0
	}
	vec.Sub(down[m.W:], m.V[2*m.W:], m.V)
	vec.Scale(down, down, 0.5)
}

// Fill sets the cells whose centres lie in b.
func (m *Map) Fill(b Box, value float32) {
	cells := m.Within(b)
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			m.Row(y)[x] = value
		}
	}
}
