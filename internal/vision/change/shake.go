package change

import (
	"math"

	"talkerd/internal/dsp/vec"
)

const (
	// probeStep is the spacing, in cells, of the samples that speak for the whole picture.
	probeStep = 3
	// edgeSlope, in grey levels a cell, is steep enough to show a shift above the noise.
	edgeSlope = 3
	// The picture is judged in tiles, of which those with leastEdges probes on edges have a say.
	tilesAcross, tilesDown, leastEdges = 4, 3, 6
	// shiftCells is the least shift of an edge that counts as its moving.
	shiftCells = 0.3
	// A tile moves when movedShare of its edges do: those along the motion show none.
	movedShare = 0.4
	// The camera moves when movedTiles of the tiles do, and has shifted when shiftedTiles
	// fit a common shift better. People who fill the picture still leave some corner at rest.
	movedTiles, shiftedTiles = 0.85, 0.7
	// mostTremor, in cells, is what a shift may leave unexplained. Beyond it the shake would hide a talker's motion.
	mostTremor = 0.16
	// A probe that is outlierCells from the common shift has half its say in the next of fitRounds.
	outlierCells, fitRounds = 0.1, 3
)

// edge is a probe where the brightness is steep.
type edge struct {
	tile int
	// gap is the change of brightness, and across, down and slope its steepness.
	gap, across, down, slope float32
}

// shift is a displacement of the whole picture, in cells, against the direction in which it moved.
type shift struct{ x, y float32 }

func (s shift) length() float32 { return float32(math.Hypot(float64(s.x), float64(s.y))) }

// left returns how far, in cells, the edge has moved beyond s.
func (e *edge) left(s shift) float32 { return vec.Magnitude(e.gap-s.x*e.across-s.y*e.down) / e.slope }

// shake is what the edges say of the camera.
type shake struct {
	// shift is common to the picture, and tremor what even the stiller edges show beyond it.
	shift  shift
	tremor float32
	// moves says that nearly all of the picture has moved beyond shift.
	moves bool
}

// measureShake judges the camera. Too few edges say nothing: they may all be people's.
func measureShake(edges []edge) shake {
	common := commonShift(edges)
	var tiles [tilesAcross * tilesDown]struct{ edges, gained float32 }
	for i := range edges {
		e := &edges[i]
		tiles[e.tile].edges++
		tiles[e.tile].gained += min(e.left(shift{}), 1) - min(e.left(common), 1)
	}
	var voting, shifted float32
	for _, tile := range &tiles {
		if tile.edges >= leastEdges {
			voting++
			if tile.gained > 0 {
				shifted++
			}
		}
	}
	if int(voting) <= len(tiles)/2 {
		return shake{}
	}
	if shifted < shiftedTiles*voting {
		common = shift{}
	}

	var shifts histogram
	var moved [len(tiles)]float32
	for i := range edges {
		e := &edges[i]
		left := e.left(common)
		shifts.add(left)
		if left > shiftCells+noiseMargin*leastNoise/e.slope {
			moved[e.tile]++
		}
	}
	var moving float32
	for i, tile := range &tiles {
		if tile.edges >= leastEdges && moved[i] > movedShare*tile.edges {
			moving++
		}
	}
	tremor := shifts.quantile(0.25)
	return shake{common, tremor, moving >= movedTiles*voting || common != shift{} && tremor > mostTremor}
}

// commonShift fits one shift to the edges by reweighted least squares, starting from rest.
func commonShift(edges []edge) (s shift) {
	for range fitRounds {
		xx, xy, yy, xg, yg := float32(1), float32(0), float32(1), float32(0), float32(0)
		for i := range edges {
			e := &edges[i]
			weight := 1 / (e.slope * e.slope * (outlierCells + e.left(s)))
			x, y := weight*e.across, weight*e.down
			xx, xy, yy, xg, yg = xx+x*e.across, xy+x*e.down, yy+y*e.down, xg+x*e.gap, yg+y*e.gap
		}
		determinant := xx*yy - xy*xy
		s = shift{(yy*xg - xy*yg) / determinant, (xx*yg - xy*xg) / determinant}
	}
	return s
}
