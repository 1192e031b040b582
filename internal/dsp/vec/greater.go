package vec

import "github.com/tphakala/simd/f32"

// Greater sets dst to the larger of a and b, element by element. dst may be b, but not a.
func Greater(dst, a, b []float32) {
	dst = dst[:min(len(dst), len(a), len(b))]
	f32.Sub(dst, b, a)
	f32.ReLUInPlace(dst)
	f32.Add(dst, dst, a)
}
