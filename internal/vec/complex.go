package vec

import (
	"unsafe"

	"github.com/tphakala/simd/c64"
	"github.com/tphakala/simd/f32"
)

// FFT transforms real signals of one length. It is not safe for concurrent use.
type FFT struct{ plan *f32.STFTPlan }

// NewFFT returns the transform of n points. n is a constant of the caller's,
// and NewFFT panics unless it is a power of two.
func NewFFT(n int) FFT {
	plan, err := f32.NewSTFTPlan(n)
	if err != nil {
		panic(err)
	}
	return FFT{plan}
}

// Forward sets dst to the n/2+1 unscaled bins of signal times window. A short
// signal is padded with zeros, and a nil window is rectangular.
func (f FFT) Forward(dst []complex64, signal, window []float32) { f.plan.RFFT(dst, signal, window) }

// Inverse undoes Forward. Bins that spectrum lacks count as zero.
func (f FFT) Inverse(dst []float32, spectrum []complex64) { f.plan.IRFFT(dst, spectrum) }

// Power sets dst = |a|².
func Power(dst []float32, a []complex64) { c64.AbsSq(dst, a) }

// MulComplex sets dst = a · b.
func MulComplex(dst, a, b []complex64) { c64.Mul(dst, a, b) }

// MulConj sets dst = a · conj(b).
func MulConj(dst, a, b []complex64) { c64.MulConj(dst, a, b) }

// MulReal sets dst = a · gain.
func MulReal(dst, a []complex64, gain []float32) {
	// The library's own MulReal is plain Go, and slower than these two vector passes.
	var doubled [256]float32
	for n := min(len(dst), len(a), len(gain)); n > 0; {
		k := min(n, len(doubled)/2)
		f32.Interleave2(doubled[:2*k], gain[:k], gain[:k])
		f32.Mul(parts(dst), parts(a), doubled[:2*k])
		dst, a, gain, n = dst[k:], a[k:], gain[k:], n-k
	}
}

// parts is the memory of a, as real and imaginary parts by turns.
func parts(a []complex64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(a))), 2*len(a))
}

// AddComplex sets dst = a + b.
func AddComplex(dst, a, b []complex64) { c64.Add(dst, a, b) }
