package vec

// Lesser sets dst to the smaller of a and b, element by element.
func Lesser(dst, a, b []float32) {
	for i := range min(len(dst), len(a), len(b)) {
		dst[i] = min(a[i], b[i])
	}
}

// Greater sets dst to the larger of a and b, element by element.
func Greater(dst, a, b []float32) {
	for i := range min(len(dst), len(a), len(b)) {
		dst[i] = max(a[i], b[i])
	}
}
