package picture

// Map is a grid of values that spans the whole picture, row by row from the top left.
type Map struct {
	W, H int
	V    []float32
}

// NewMap returns a map of w by h zeros.
func NewMap(w, h int) *Map { return &Map{W: w, H: h, V: make([]float32, w*h)} }

// Row returns row y, sharing the map's storage.
func (m *Map) Row(y int) []float32 { return m.V[y*m.W : (y+1)*m.W] }
