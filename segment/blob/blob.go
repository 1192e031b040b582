package blob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"talkerd/internal/dsp/vec"
	"talkerd/picture"
	"talkerd/segment/pca"
)

const (
	// regionLevel is the share of a blob's peak under which a cell is left out of it.
	regionLevel = 0.15
	// restless is the mean motion of a cell, 0 to 1, at which an excess in it counts for half.
	restless = 0.05
	// outsideEigen is what an excess counts for where the eigenvector is zero, against 1 more at its peak.
	outsideEigen = 0.5
	// halfTrusted is the number of frames at which a blob counts for half.
	halfTrusted = 40
	// leastDensity floors a blob in Compare, which is otherwise infinite where only one of two is zero.
	leastDensity = 0.01 / Cells
)

// Moments sums up the difference images of some frames: their count, the sum
// of their cells, and the count, sum and lower triangle of products of their
// principal components.
type Moments struct {
	Cells      []float32
	Components []float32
}

// Add adds other to m, which may be empty.
func (m *Moments) Add(other Moments) {
	if m.Cells == nil {
		*m = Moments{slices.Clone(other.Cells), slices.Clone(other.Components)}
		return
	}
	vec.Add(m.Cells, m.Cells, other.Cells)
	vec.Add(m.Components, m.Components, other.Components)
}

// Blob is where a speaker is in the picture.
type Blob struct {
	// Map is a density over the cells. It is nil if nothing moved more for this speaker than for others.
	Map *picture.Map
	// Main is the connected part that holds most of it. Its Mass is β of equation 8: 1 unless the blob is fragmented.
	Main picture.Region
	// Trust, from 0 to 1, is β marked down for little speech.
	Trust float64
}

// Find returns the eigen-blob of the frames in own, given all those of the room, own among them.
//
// The paper's blob lies on whoever moves most. This one is of the motion in
// excess of that in the other frames, so that someone who fidgets all the time drops out.
func Find(basis *pca.Basis, own, all Moments) Blob {
	n := own.Components[0]
	if n < 1 {
		return Blob{}
	}
	// Few other frames are a poor witness, and are taken with some stillness.
	const stillFrames = 5
	others := all.Components[0] - n + stillFrames
	first, second := eigenImages(basis, own.Components, all.Components, others)
	region := Side(first, second)
	vec.Affine(region, region, 1/max(vec.Max(region), 1e-20), outsideEigen)

	m := picture.NewMap(Width, Height)
	for i, sum := range own.Cells {
		usual := (all.Cells[i] - sum) / others
		if excess := sum/n - usual; excess > 0 {
			m.V[i] = region[i] * excess * restless / (restless + max(usual, 0))
		}
	}
	b := shape(m)
	b.Trust = min(b.Main.Mass, 1) * float64(n/(n+halfTrusted))
	return b
}

// eigenImages solves equation 3 for the excess of own's covariance over the
// others', and returns the first two eigenvectors as images.
func eigenImages(basis *pca.Basis, own, all []float32, others float32) (first, second []float32) {
	dims := len(basis.Axes)
	excess := mat.NewSymDense(dims, nil)
	k := 1 + dims
	for i := range dims {
		for j := range i + 1 {
			excess.SetSym(i, j, float64(basis.Spread[i]*basis.Spread[j]*(own[k]/own[0]-(all[k]-own[k])/others)))
			k++
		}
	}
	_, vectors := pca.Eigen(excess)
	first, second = make([]float32, Cells), make([]float32, Cells)
	for d, axis := range basis.Axes {
		vec.AddScaled(first, axis, vectors[0][d])
		vec.AddScaled(second, axis, vectors[1][d])
	}
	return first, second
}

// Side is equation 4 as its prose has it: of the positive and the negative part
// of the first eigenvector, the one that the second overlaps more, as magnitudes.
// (As printed, its two sides are always equal.) It overwrites first.
func Side(first, second []float32) []float32 {
	var lead float32
	for i, v := range first {
		lead += v * max(second[i], -second[i])
	}
	if lead < 0 {
		vec.Scale(first, first, -1)
	}
	vec.Clamp(first, first, 0, math.MaxFloat32)
	return first
}

// shape cuts m down to its strong parts, and makes it a density.
func shape(m *picture.Map) Blob {
	level := regionLevel * vec.Max(m.V)
	if level <= 0 {
		return Blob{}
	}
	vec.Affine(m.V, m.V, 1, -level)
	vec.Clamp(m.V, m.V, 0, math.MaxFloat32)
	vec.Scale(m.V, m.V, 1/vec.Sum(m.V))
	b := Blob{Map: m}
	for _, region := range new(picture.Regions).Above(m, 0) {
		if region.Mass > b.Main.Mass {
			b.Main = region
		}
	}
	b.Main.Cells = slices.Clone(b.Main.Cells)
	return b
}

// Compare returns how far two blobs, neither empty, are apart by equation 5,
// floored and scaled to run from 0 to about 1, and how much they overlap, from 0
// if disjoint to 1 if equal (the Bhattacharyya coefficient).
func Compare(a, b Blob) (divergence, overlap float64) {
	for i, v := range a.Map.V {
		if w := b.Map.V[i]; v+w > 0 {
			p, q := float64(v), float64(w)
			divergence += (p - q) * math.Log((p+leastDensity)/(q+leastDensity)) / 2
			overlap += math.Sqrt(p * q)
		}
	}
	return divergence / disjoint(), overlap
}

// disjoint is the floored divergence of two blobs of the usual size that do not touch.
func disjoint() float64 {
	const usualCells = 30
	return math.Log(1 / (usualCells * leastDensity))
}

// Activity returns how much of the blob's main part moved in m, from 0 to 1.
func (b Blob) Activity(m *Motion) float32 {
	var sum float32
	for _, cell := range b.Main.Cells {
		sum += b.Map.V[cell] * shares[m[cell]]
	}
	return sum / float32(b.Main.Mass)
}
