// Package acoustics carries sound across a shoebox room: dry signals and the
// poses of their sources go in, and each microphone's signal comes out.
//
// The direct sound and the early echoes are image sources (Allen and Berkley
// 1979) at fractional delays. The tail is a dense rain of plane waves from all
// directions, so two microphones d apart hear it with the coherence of a
// diffuse field, sin(kd)/kd. Sources beam, and walls absorb, more at high
// frequencies than at low ones.
package acoustics

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"talkerd/floor"
)

const (
	// Rate is the sampling rate, in hertz.
	Rate = 16000
	// BlockSize is the number of samples rendered at a time.
	BlockSize = 1600
	// SoundSpeed is in metres a second.
	SoundSpeed = 343.0
	// Latency delays every path by this many samples, as a converter would. It
	// makes room for the leading half of the interpolation and band filters.
	Latency = 32
	// TableHeight is the height of the table's top, in metres.
	TableHeight = 0.74

	earlyImages     = 150  // image sources traced before the tail takes over
	tailDensity     = 6000 // plane waves a second: several to each resolvable instant of speech
	tailDepth       = 55.0 // decibels of decay rendered
	tableReflection = 0.8  // pressure ratio off a hard top
	nearest         = 0.1  // metres; a source is never louder than at this distance
)

// A bands value holds a quantity at the bottom and at the top of the spectrum.
type bands [2]float64

// decayScale is each band's reverberation time over Room.T60, which so holds
// from 500 Hz to 1 kHz.
var decayScale = bands{1.03, 0.75}

// Room is a shoebox with one corner at the origin.
type Room struct {
	Size r3.Vec
	// T60 is the time in which echoes fall by 60 dB, in seconds. Zero is a free field.
	T60 float64
	// Table is the outline of a reflecting top, or empty.
	Table r2.Box
}

// Pose says where a source is, and which way it radiates.
type Pose struct {
	Position r3.Vec
	// Facing is an azimuth in degrees.
	Facing float64
	// Directional sources beam like a human head; the others radiate evenly.
	Directional bool
}

// Power returns the power that the room delivers at a distance from an even
// source, echoes included, as a multiple of the direct sound's at one metre.
func (r Room) Power(distance float64) float64 {
	direct := 1 / (distance * distance)
	if r.T60 == 0 {
		return direct
	}
	return direct + r.echoRate()/r.decay(0)*math.Exp(-r.decay(0)*r.freePath()/SoundSpeed)
}

func (r Room) volume() float64 { return r.Size.X * r.Size.Y * r.Size.Z }

// freePath returns the mean distance between two reflections.
func (r Room) freePath() float64 {
	return 2 * r.volume() / (r.Size.X*r.Size.Y + r.Size.Y*r.Size.Z + r.Size.Z*r.Size.X)
}

// decay returns the rate at which a band's energy falls, in nepers a second.
func (r Room) decay(band int) float64 { return 6 * math.Ln10 / (r.T60 * decayScale[band]) }

// echoRate returns the energy that would arrive each second if walls absorbed nothing.
func (r Room) echoRate() float64 { return 4 * math.Pi * SoundSpeed / r.volume() }

// reach returns the path length at which image sources give way to the tail.
func (r Room) reach() float64 {
	return max(math.Cbrt(earlyImages*r.volume()*3/(4*math.Pi)), r3.Norm(r.Size))
}

// radiation returns the pressure that a head sends at an angle, given by its
// cosine, from straight ahead. Behind, it is 3 dB down at 250 Hz, 7 dB at 1 kHz
// and 18 dB at 4 kHz.
func radiation(cosine float64) bands {
	front := (1 + cosine) / 2
	return bands{0.75 + 0.25*front, 0.06 + 0.94*front*math.Sqrt(front)}
}

// meanRadiation is the root mean square of radiation over all directions.
var meanRadiation = bands{0.878, 0.524}

// An image is the source as one sequence of reflections shows it.
type image struct {
	position, facing r3.Vec
	gain             bands
}

// images appends the source and those of its images that lie within reach of centre.
func (r Room) images(dst []image, pose Pose, centre r3.Vec) []image {
	heading := floor.Heading(pose.Facing)
	if r.T60 == 0 {
		return append(dst, image{pose.Position, r3.Vec{X: heading.X, Y: heading.Y}, bands{1, 1}})
	}
	// Eyring's formula gives the pressure that survives one reflection.
	var survives [64]bands
	for band := range survives[0] {
		wall := math.Exp(-r.decay(band) * r.freePath() / SoundSpeed / 2)
		for order, gain := 0, 1.0; order < len(survives); order, gain = order+1, gain*wall {
			survives[order][band] = gain
		}
	}
	reach := r.reach()
	nx, ny, nz := int(reach/r.Size.X)+1, int(reach/r.Size.Y)+1, int(reach/r.Size.Z)+1
	for i := -nx; i <= nx; i++ {
		x, flipX := mirror(pose.Position.X, r.Size.X, i)
		for j := -ny; j <= ny; j++ {
			y, flipY := mirror(pose.Position.Y, r.Size.Y, j)
			for k := -nz; k <= nz; k++ {
				z, _ := mirror(pose.Position.Z, r.Size.Z, k)
				position, order := r3.Vec{X: x, Y: y, Z: z}, max(i, -i)+max(j, -j)+max(k, -k)
				if order < len(survives) && r3.Norm2(r3.Sub(position, centre)) <= reach*reach {
					dst = append(dst, image{position, r3.Vec{X: flipX * heading.X, Y: flipY * heading.Y}, survives[order]})
				}
			}
		}
	}
	return dst
}

// mirror returns a coordinate as it appears in the nth copy of a room along
// one axis, and -1 if that copy is flipped, else 1.
func mirror(coordinate, length float64, n int) (mirrored, flip float64) {
	if n%2 == 0 {
		return float64(n)*length + coordinate, 1
	}
	return float64(n+1)*length - coordinate, -1
}

// offTable returns the image of a source in the table's top, if a microphone sees one.
func (r Room) offTable(pose Pose, microphone r3.Vec) (image, bool) {
	above, listening := pose.Position.Z-TableHeight, microphone.Z-TableHeight
	if r.T60 == 0 || r.Table.Empty() || above <= 0 || listening <= 0 {
		return image{}, false
	}
	bounce := r3.Add(pose.Position, r3.Scale(above/(above+listening), r3.Sub(microphone, pose.Position)))
	heading := floor.Heading(pose.Facing)
	return image{
		position: r3.Sub(pose.Position, r3.Vec{Z: 2 * above}),
		facing:   r3.Vec{X: heading.X, Y: heading.Y},
		gain:     bands{tableReflection, tableReflection},
	}, r.Table.Contains(floor.Below(bounce))
}

// arrival returns the delay in samples and the gain with which an image reaches a microphone.
func (m image) arrival(microphone r3.Vec, directional bool) (delay float64, gain bands) {
	path := r3.Sub(microphone, m.position)
	distance := max(math.Sqrt(r3.Norm2(path)), nearest)
	gain = bands{1, 1}
	if directional {
		gain = radiation(max(r3.Dot(path, m.facing)/distance, -1))
	}
	return distance / SoundSpeed * Rate, bands{gain[0] * m.gain[0] / distance, gain[1] * m.gain[1] / distance}
}

// A wave is one plane wave of the tail.
type wave struct {
	delay float64 // samples, at the microphones' centre
	from  r3.Vec  // unit vector
	gain  bands
}

// tail draws the plane waves that carry on from the image sources.
func (r Room) tail(directional bool, rng *rand.Rand) []wave {
	if r.T60 == 0 {
		return nil
	}
	var waves []wave
	for t := r.reach() / SoundSpeed; t < r.T60*tailDepth/60; t += rng.ExpFloat64() / tailDensity {
		w := wave{delay: t * Rate, from: r3.Unit(r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()})}
		amplitude := rng.NormFloat64() * math.Sqrt(r.echoRate()/tailDensity)
		for band := range w.gain {
			w.gain[band] = amplitude * math.Exp(-r.decay(band)*t/2)
			if directional {
				w.gain[band] *= meanRadiation[band]
			}
		}
		waves = append(waves, w)
	}
	return waves
}
