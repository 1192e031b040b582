package change

// histogram finds quantiles of values from 0 to 1.
type histogram struct {
	bins  [256]int32
	total int32
}

func (h *histogram) add(v float32) {
	h.bins[min(max(int(v*256+0.5), 0), 255)]++
	h.total++
}

func (h *histogram) quantile(q float32) float32 {
	left := int32(q * float32(h.total))
	for i, count := range &h.bins {
		if left -= count; left < 0 {
			return float32(i) / 256
		}
	}
	return 0
}
