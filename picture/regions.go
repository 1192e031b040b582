package picture

import "slices"

// Region is a set of a map's cells that touch by side or corner.
type Region struct {
	// Box bounds the cells.
	Box Box
	// Cells are indexes into the map's values.
	Cells []int32
	// Mass is the sum of the cells' values.
	Mass float64
}

// Regions finds connected regions. Its zero value is ready, and it reuses its storage.
type Regions struct {
	seen  []bool
	cells []int32
	found []Region
}

// Above returns the regions where m exceeds level, in the order of their first
// cells. They are valid until the next call.
func (r *Regions) Above(m *Map, level float32) []Region {
	r.seen = slices.Grow(r.seen[:0], len(m.V))[:len(m.V)]
	clear(r.seen)
	r.cells, r.found = slices.Grow(r.cells[:0], len(m.V)), r.found[:0]
	for i, v := range m.V {
		if v > level && !r.seen[i] {
			r.found = append(r.found, r.flood(m, level, i))
		}
	}
	return r.found
}

func (r *Regions) flood(m *Map, level float32, seed int) Region {
	first, region := len(r.cells), Region{Box: m.CellBox(seed)}
	r.cells, r.seen[seed] = append(r.cells, int32(seed)), true
	for next := first; next < len(r.cells); next++ {
		cell := int(r.cells[next])
		region.Box = region.Box.Union(m.CellBox(cell))
		region.Mass += float64(m.V[cell])
		x, y := cell%m.W, cell/m.W
		for ny := max(y-1, 0); ny <= min(y+1, m.H-1); ny++ {
			for nx := max(x-1, 0); nx <= min(x+1, m.W-1); nx++ {
				if i := ny*m.W + nx; m.V[i] > level && !r.seen[i] {
					r.cells, r.seen[i] = append(r.cells, int32(i)), true
				}
			}
		}
	}
	region.Cells = r.cells[first:]
	return region
}
