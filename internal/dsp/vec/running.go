package vec

import "github.com/tphakala/simd/f32"

// RunningSum sets dst[i] to the sum of a up to and including a[i].
func RunningSum(dst, a []float32) { f32.CumulativeSum(dst, a) }
