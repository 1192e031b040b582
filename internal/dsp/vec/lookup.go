package vec

// Table has a value for every 16-bit index, so that a lookup needs no bounds check.
type Table [1 << 16]float32

// AddLookups adds table[indices[i]] to dst[i].
func AddLookups(dst []float32, table *Table, indices []uint16) {
	for ; len(dst) >= 4 && len(indices) >= 4; dst, indices = dst[4:], indices[4:] {
		dst[0] += table[indices[0]]
		dst[1] += table[indices[1]]
		dst[2] += table[indices[2]]
		dst[3] += table[indices[3]]
	}
	for i := range min(len(dst), len(indices)) {
		dst[i] += table[indices[i]]
	}
}
