package acoustics

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"
)

var size = r3.Vec{X: 6.3, Y: 4.9, Z: 2.8}

// play returns what each microphone hears of a signal from a source that moves along a path.
func play(room Room, microphones []r3.Vec, blocks int, signal func(n int) float32, path func(t float64) Pose) [][]float64 {
	field := NewField(room, microphones)
	source := field.NewSource(rand.New(rand.NewPCG(1, 2)))
	heard, block, dry := make([][]float64, len(microphones)), make([][]float32, len(microphones)), make([]float32, BlockSize)
	for m := range block {
		block[m] = make([]float32, BlockSize)
	}
	for b := range blocks {
		for i := range dry {
			dry[i] = signal(b*BlockSize + i)
		}
		source.Emit(dry, path(float64(b)/10), path(float64(b+1)/10))
		field.Render(block)
		for m := range block {
			for _, x := range block[m] {
				heard[m] = append(heard[m], float64(x))
			}
		}
	}
	return heard
}

func impulseResponses(room Room, pose Pose, microphones ...r3.Vec) [][]float64 {
	click := func(n int) float32 { return float32(1 - min(n, 1)) }
	return play(room, microphones, 10, click, func(float64) Pose { return pose })
}

// at returns a signal's complex amplitude at one frequency.
func at(signal []float64, hertz float64) (sum complex128) {
	for n, x := range signal {
		sum += cmplx.Rect(x, -2*math.Pi*hertz*float64(n)/Rate)
	}
	return sum
}

// band returns the part of a signal between two frequencies.
func band(signal []float64, low, high float64) []float64 {
	padded := make([]float64, 1<<15)
	copy(padded, signal)
	fft := fourier.NewFFT(len(padded))
	spectrum := fft.Coefficients(nil, padded)
	for k := range spectrum {
		share := min(max((fft.Freq(k)*Rate-low)/(high-low), 0), 1)
		spectrum[k] *= complex(math.Pow(math.Sin(math.Pi*share), 2)/float64(len(padded)), 0)
	}
	return fft.Sequence(nil, spectrum)[:len(signal)]
}

func TestDirectSoundTakesDistanceOverSpeed(t *testing.T) {
	for _, distance := range []float64{0.5, 1.234, 4.321} {
		h := impulseResponses(Room{Size: size}, Pose{Position: r3.Vec{X: 1, Y: 2, Z: 1}}, r3.Vec{X: 1 + distance, Y: 2, Z: 1})[0]
		for _, hertz := range []float64{100, 1000, 5000} {
			want := cmplx.Rect(1/distance, -2*math.Pi*hertz*(distance/SoundSpeed+float64(Latency)/Rate))
			if got := at(h, hertz); cmplx.Abs(got/want-1) > 0.015 {
				t.Errorf("%g m, %g Hz: response %.4f, want %.4f", distance, hertz, got, want)
			}
		}
	}
}

func TestEchoesDieAwayInT60(t *testing.T) {
	for _, t60 := range []float64{0.2, 0.5, 0.9} {
		room := Room{Size: size, T60: t60}
		var measured []float64
		for _, h := range impulseResponses(room, Pose{Position: r3.Vec{X: 1.7, Y: 2, Z: 1.2}},
			r3.Vec{X: 4, Y: 3.1, Z: 1.7}, r3.Vec{X: 5.2, Y: 1, Z: 0.9}, r3.Vec{X: 3, Y: 4.3, Z: 2.2}) {
			// Schroeder's backward integral, fitted from -5 to -35 dB.
			h = band(h, 300, 1300)
			left := make([]float64, len(h)+1)
			for n := len(h) - 1; n >= 0; n-- {
				left[n] = left[n+1] + h[n]*h[n]
			}
			var times, levels []float64
			for n, energy := range left {
				if level := 10 * math.Log10(energy/left[0]); level < -5 && level > -35 {
					times, levels = append(times, float64(n)/Rate), append(levels, level)
				}
			}
			_, slope := stat.LinearRegression(times, levels, nil, false)
			measured = append(measured, -60/slope)
		}
		if got := stat.Mean(measured, nil); math.Abs(got/t60-1) > 0.12 {
			t.Errorf("asked for a T60 of %g s, measured %.3f s", t60, got)
		}
	}
}

func TestEchoesCarryTheEnergyOfDiffuseFieldTheory(t *testing.T) {
	room, source := Room{Size: size, T60: 0.6}, r3.Vec{X: 1.7, Y: 2, Z: 1.2}
	microphones := []r3.Vec{{X: 4, Y: 3.1, Z: 1.7}, {X: 5.2, Y: 1, Z: 0.9}, {X: 3, Y: 4.3, Z: 2.2}, {X: 5.6, Y: 3.9, Z: 1.3}}
	var echoes []float64
	for m, h := range impulseResponses(room, Pose{Position: source}, microphones...) {
		for hertz := 300.0; hertz < 1000; hertz += 5 {
			echoes = append(echoes, math.Pow(cmplx.Abs(at(h, hertz)), 2)-1/r3.Norm2(r3.Sub(source, microphones[m])))
		}
	}
	// The reverberant field is 16π over the room constant, with Sabine's absorption.
	surface := 2 * (size.X*size.Y + size.Y*size.Z + size.Z*size.X)
	absorption := 0.161 * size.X * size.Y * size.Z / room.T60 / surface
	want := 16 * math.Pi * (1 - absorption) / (surface * absorption)
	if got := stat.Mean(echoes, nil); math.Abs(10*math.Log10(got/want)) > 1.5 {
		t.Errorf("power %.2f, want %.2f within 1.5 dB", got, want)
	}
}

func TestTailHasTheCoherenceOfADiffuseField(t *testing.T) {
	for _, spacing := range []float64{0.02, 0.065, 0.12, 0.34} {
		h := impulseResponses(Room{Size: size, T60: 0.9}, Pose{Position: r3.Vec{X: 1, Y: 1, Z: 1.2}},
			r3.Vec{X: 4, Y: 3, Z: 1}, r3.Vec{X: 4 + spacing, Y: 3, Z: 1})
		a, b := band(h[0], 1400, 2600)[BlockSize:], band(h[1], 1400, 2600)[BlockSize:]
		kd := 2 * math.Pi * 2000 * spacing / SoundSpeed
		if got, want := stat.Correlation(a, b, nil), math.Sin(kd)/kd; math.Abs(got-want) > 0.15 {
			t.Errorf("%g m apart: coherence %.2f at 2 kHz, want %.2f", spacing, got, want)
		}
	}
}

func TestAHeadShadowsHighFrequenciesBehindIt(t *testing.T) {
	h := impulseResponses(Room{Size: size}, Pose{r3.Vec{X: 3, Y: 2, Z: 1}, 90, true}, r3.Vec{X: 3, Y: 3, Z: 1}, r3.Vec{X: 3, Y: 1, Z: 1})
	for hertz, want := range map[float64]float64{250: -3, 1000: -7, 4000: -18} {
		if got := 20 * math.Log10(cmplx.Abs(at(h[1], hertz)/at(h[0], hertz))); math.Abs(got-want) > 1 {
			t.Errorf("%g Hz: %.1f dB behind, want %g", hertz, got, want)
		}
	}
}

func TestAWalkerIsHeardWithItsDopplerShift(t *testing.T) {
	const hertz, speed = 1000, 1.0
	tone := func(n int) float32 { return float32(math.Sin(2 * math.Pi * hertz * float64(n) / Rate)) }
	heard := play(Room{Size: size}, []r3.Vec{{X: 6, Y: 2, Z: 1}}, 10, tone, func(t float64) Pose {
		return Pose{Position: r3.Vec{X: 1 + speed*t, Y: 2, Z: 1}}
	})[0]
	for n := BlockSize; n < len(heard); n++ {
		sent := (float64(n-Latency)/Rate - 5/SoundSpeed) / (1 - speed/SoundSpeed)
		if got, want := heard[n]*(5-speed*sent), math.Sin(2*math.Pi*hertz*sent); math.Abs(got-want) > 0.04 {
			t.Fatalf("sample %d is %.3f, want %.3f", n, got, want)
		}
	}
}
