// Package voiceprint tells voices apart with nothing but the speech of the room
// itself. Each frame's sound goes in, and out comes a vector that says how it
// differs from the room's average; a Print sums up those of one voice.
//
// A vector has three parts: the mean and the covariance of the whitened MFCCs,
// which are what the ΔBIC of Vajaria, Sarkar and Kasturi (2008) compares, and the
// Ripple. Each is scaled to a fixed length, so an odd sound cannot outweigh
// ordinary ones. Prints are compared by a mean over pairs of phrases, which, unlike
// ΔBIC, does not grow with their length: one threshold serves for seconds and for hours.
package voiceprint

import (
	"math"

	"talkerd/internal/dsp/spectrum"
	"talkerd/internal/dsp/vec"
	"talkerd/internal/speech"
	"talkerd/segment/pca"
)

// Coefficients is how many MFCCs describe a voice: all but the level, which follows the input's gain.
const Coefficients = speech.Coefficients - 1

const (
	products = Coefficients * (Coefficients + 1) / 2
	// The parts count in these proportions.
	meanWeight       = 0.7
	covarianceWeight = 3.5
	rippleWeight     = 3.0
	// timbreNoise, in squared MFCC units, and rippleNoise are added to each variance before it is divided out.
	timbreNoise = 0.02
	rippleNoise = 1.0
)

// Sample is the speech in one frame.
type Sample struct {
	// Hops is how many of MFCC count.
	Hops int
	MFCC [spectrum.HopsPerBlock][Coefficients]float32
	// Ripple is nil for all the samples of a room, or for none.
	Ripple *Ripple
}

// Space is the average and the spread of a room's speech.
type Space struct {
	// Timbre whitens MFCCs.
	Timbre *pca.Basis

	parts         []part
	centre, scale []float32
}

// part is a stretch of a vector, and its length when the whole has length 1.
type part struct {
	from, to int
	length   float32
}

// Learn returns the Space of samples, which are one or more and each have a hop.
func Learn(samples []*Sample) *Space {
	var hops [][]float32
	for _, sample := range samples {
		for h := range sample.Hops {
			hops = append(hops, sample.MFCC[h][:])
		}
	}
	s := &Space{Timbre: pca.Fit(hops, Coefficients, timbreNoise), parts: layOut(samples[0].Ripple != nil)}
	size := s.Size()
	s.centre, s.scale = make([]float32, size), make([]float32, size)
	raw, squares := make([]float32, size), make([]float32, size)
	for _, sample := range samples {
		s.measure(raw, sample)
		vec.AddScaled(s.centre, raw, float32(sample.Hops)/float32(len(hops)))
		vec.Mul(raw, raw, raw)
		vec.AddScaled(squares, raw, float32(sample.Hops)/float32(len(hops)))
	}
	for i, mean := range s.centre {
		if s.scale[i] = 1; i >= Coefficients+products {
			s.scale[i] = float32(1 / math.Sqrt(float64(max(squares[i]-mean*mean, 0)+rippleNoise)))
		}
	}
	return s
}

func layOut(ripple bool) []part {
	sizes, weights := []int{Coefficients, products}, []float32{meanWeight, covarianceWeight}
	if ripple {
		sizes, weights = append(sizes, rippleLags), append(weights, rippleWeight)
	}
	parts, from := make([]part, len(sizes)), 0
	for i, size := range sizes {
		parts[i] = part{from, from + size, float32(math.Sqrt(float64(weights[i] / vec.Sum(weights))))}
		from += size
	}
	return parts
}

// Size returns the length of the Space's vectors.
func (s *Space) Size() int { return s.parts[len(s.parts)-1].to }

// Embed returns the vector of a sample, in dst. Its length is the share of the frame that holds speech.
func (s *Space) Embed(dst []float32, sample *Sample) Speech {
	v := Speech{Sum: dst, Frames: float32(sample.Hops) / spectrum.HopsPerBlock}
	if sample.Hops == 0 {
		clear(dst)
		return v
	}
	s.measure(dst, sample)
	vec.Sub(dst, dst, s.centre)
	vec.Mul(dst, dst, s.scale)
	s.normalise(dst, v.Frames)
	return v
}

// normalise gives v a length, and each of its parts its share of that.
func (s *Space) normalise(v []float32, length float32) {
	const tiny = 1e-12 // for a part that is zero
	for _, p := range s.parts {
		x := v[p.from:p.to]
		vec.Scale(x, x, length*p.length/float32(math.Sqrt(float64(vec.Dot(x, x)+tiny))))
	}
}

// measure sets dst to the raw parts of a sample.
func (s *Space) measure(dst []float32, sample *Sample) {
	var z, unit [Coefficients][spectrum.HopsPerBlock]float32
	hop := dst[:Coefficients]
	for h := range sample.Hops {
		s.Timbre.Project(hop, sample.MFCC[h][:])
		const tiny = 1e-6
		shrink := float32(1 / math.Sqrt(float64((vec.Dot(hop, hop)+tiny)*float32(sample.Hops))))
		for d, v := range hop {
			z[d][h], unit[d][h] = v/float32(sample.Hops), v*shrink
		}
	}
	k := Coefficients
	for i := range unit {
		a := &unit[i]
		dst[i] = z[i][0] + z[i][1] + z[i][2] + z[i][3] + z[i][4]
		for j := range unit[:i+1] {
			b := &unit[j]
			dst[k] = a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + a[4]*b[4]
			k++
		}
		dst[k-1] *= math.Sqrt2 / 2 // a square varies twice as much as a product
	}
	if sample.Ripple != nil {
		ripple := dst[k:][:rippleLags]
		for i, v := range sample.Ripple {
			ripple[i] = float32(v)
		}
	}
}
