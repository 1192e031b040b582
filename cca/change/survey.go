package change

import "math"

const (
	// probeStep is the spacing, in cells, of the samples that speak for the whole picture.
	probeStep = 3
	// darkest is the grey level that a twentieth of a usable picture exceeds. Video's black is 16.
	darkest = 36
	// The light changes when litShare of the picture grows brighter, or darker,
	// by litStep at once and little of it goes the other way.
	litShare, litStep = 0.4, 0.06
	// edgeSlope, in grey levels a cell, is steep enough to show a shift above the noise.
	edgeSlope = 3
	// shiftCells is the least shift of an edge that counts as its moving.
	shiftCells = 0.3
	// A tile moves when movedShare of its edges do: those along the motion show none.
	movedShare = 0.4
	// The camera moves when movedTiles of the tiles that have edges do. People
	// who fill the picture still leave some corner at rest.
	tilesAcross, tilesDown, movedTiles = 4, 3, 0.85
	// leastEdges is how many probes on edges give a tile a say.
	leastEdges = 6
)

// overall is what has happened to the picture as a whole since the reference.
type overall struct {
	gain   float32 // ratio of brightness
	noise  float32 // median change, in grey levels
	tremor float32 // shift that even the stiller edges show, in cells
	fault  string
}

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

func survey(luma, reference, slope []float32) overall {
	gain, fault := surveyLight(luma, reference)
	if fault != "" {
		return overall{fault: fault}
	}
	const noiseRange = 16 // grey levels
	var noise, shifts histogram
	var tiles [tilesAcross * tilesDown]struct{ edges, moved float32 }
	for y := 1; y < Height-1; y += probeStep {
		for x := 1; x < Width-1; x += probeStep {
			i := y*Width + x
			gap := float32(math.Abs(float64(luma[i] - gain*reference[i])))
			noise.add(gap / noiseRange)
			if slope[i] < edgeSlope {
				continue
			}
			shifts.add(gap / slope[i])
			tile := &tiles[y*tilesDown/Height*tilesAcross+x*tilesAcross/Width]
			tile.edges++
			if gap > shiftCells*slope[i]+noiseMargin*leastNoise {
				tile.moved++
			}
		}
	}
	var voting, moving float32
	for _, tile := range &tiles {
		if tile.edges >= leastEdges {
			voting++
			if tile.moved > movedShare*tile.edges {
				moving++
			}
		}
	}
	whole := overall{gain: gain, noise: max(noiseRange*noise.quantile(0.5), leastNoise)}
	if int(voting) > len(tiles)/2 {
		whole.tremor = shifts.quantile(0.25)
		if moving >= movedTiles*voting {
			whole.fault = CameraMoves
		}
	}
	return whole
}

// surveyLight returns the median ratio of brightness, and a fault if the light is at fault.
func surveyLight(luma, reference []float32) (gain float32, fault string) {
	const ratioRange = 0.25 // centred on 1
	var levels, ratios histogram
	for y := 1; y < Height-1; y += probeStep {
		for i := y*Width + 1; i < (y+1)*Width-1; i += probeStep {
			levels.add(luma[i] / 256)
			if max(luma[i], reference[i]) > darkest {
				ratios.add(0.5 + (luma[i]/max(reference[i], 1)-1)/ratioRange)
			}
		}
	}
	ratio := func(q float32) float32 { return 1 + (ratios.quantile(q)-0.5)*ratioRange }
	darker := ratio(litShare) < 1-litStep && ratio(0.9) < 1+litStep
	brighter := ratio(1-litShare) > 1+litStep && ratio(0.1) > 1-litStep
	switch {
	case 256*levels.quantile(0.95) <= darkest:
		return 1, TooDark
	case darker || brighter:
		return 1, LightChange
	}
	return ratio(0.5), ""
}
