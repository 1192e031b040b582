package scoring

import (
	"math"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
)

const (
	// thresholds is how many points a curve has, evenly spaced from 0 to just under 1.
	thresholds = 20
	// hitPrecision is the precision over which a frame is a hit.
	hitPrecision = 0.5
)

// Point is how well heatmaps find the talker at one threshold, in percent, as
// means over the scored frames that have a true box. The detected region is
// the cells over Threshold times the frame's peak.
type Point struct {
	Threshold float64 `json:"threshold"`
	// Precision is the share of the region that lies in the box, and Recall that of the box that lies in the region.
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	// HitRatio is the share of frames with a precision over one half.
	HitRatio float64 `json:"hit_ratio"`
}

// Curve returns the precision-recall and hit-ratio curves, or nil if the truth
// has no box. heatmap returns the map of the frame that ends at t, or nil,
// which detects nothing and so has a precision of zero.
func Curve(truth []Truth, heatmap func(t float64) (*picture.Map, error)) ([]Point, error) {
	curve, frames := make([]Point, thresholds), 0.0
	for _, row := range scored(truth) {
		if row.Box.Area() == 0 {
			continue
		}
		frames++
		heat, err := heatmap(row.T)
		if err != nil {
			return nil, err
		}
		if heat == nil {
			continue
		}
		all, inside := areasByLevel(heat, row.Box)
		for level, detected, shared := thresholds-1, 0.0, 0.0; level >= 0; level-- {
			if detected, shared = detected+all[level], shared+inside[level]; detected == 0 {
				continue
			}
			curve[level].Precision += shared / detected
			curve[level].Recall += shared / row.Box.Area()
			if shared > hitPrecision*detected {
				curve[level].HitRatio++
			}
		}
	}
	if frames == 0 {
		return nil, nil
	}
	for level, sum := range curve {
		curve[level] = Point{float64(level) / thresholds, round(100 * sum.Precision / frames), round(100 * sum.Recall / frames), round(100 * sum.HitRatio / frames)}
	}
	return curve, nil
}

// areasByLevel returns the area of the cells that pass each threshold but not the next, and how much of that is in box.
func areasByLevel(heat *picture.Map, box picture.Box) (all, inside [thresholds]float64) {
	peak, w, h := vec.Max(heat.V), float64(heat.W), float64(heat.H)
	for i, value := range heat.V {
		if value > 0 {
			x, y := float64(i%heat.W), float64(i/heat.W)
			cell := picture.Box{x / w, y / h, (x + 1) / w, (y + 1) / h}
			level := int(math.Ceil(float64(value)/float64(peak)*thresholds)) - 1
			all[level] += cell.Area()
			inside[level] += cell.Intersect(box).Area()
		}
	}
	return all, inside
}
