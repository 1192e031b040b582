package vec

import "github.com/tphakala/simd/f16"

// FromHalf sets dst to the IEEE half-precision numbers with the bits in a.
func FromHalf(dst []float32, a []uint16) { f16.ToFloat32Slice(dst, a) }
