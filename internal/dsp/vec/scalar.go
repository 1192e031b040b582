package vec

import "math"

// Magnitude returns |v|.
func Magnitude(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
