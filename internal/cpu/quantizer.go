package cpu

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// integerType is what a vector's features are rounded to. Its value is the number of them in a word of 32 bits.
type integerType int

const (
	int16s integerType = 2
	int8s  integerType = 4
)

// quantizer rounds vectors for the product. After the centre is subtracted, a vector is a scale times the sum of a vector of
// integers and a rounding error.
type quantizer struct {
	centre []float32
	to     integerType
}

func (z quantizer) words() int { return ceilDiv(len(z.centre), int(z.to)) }

// quantized describes a rounded vector. Its zero value stands for one that has not been rounded yet.
type quantized struct {
	squares float64 // |x − centre|²
	scale   float32
	// length and missed are upper bounds on the lengths of x − centre and of the rounding error, in units of the scale.
	length, missed float32
	sum            int32 // of the integers
}

const (
	// A vector of int16s has this length, which keeps every value within an int16 and every product's sum within an int32.
	int16Length = 32000
	// The largest value of a vector of int8s is 127, and this many features keep the sums within an int32.
	mostInt8Features = 1 << 14
	leastScale       = 0x1p-100
)

// centreOf returns each feature's median over a sample of the rows. A mean would be pulled away from most rows by one outlier.
func centreOf(rows kernel.Rows) []float32 {
	var sample [31]float32
	centre := make([]float32, rows.Features)
	for j := range centre {
		for i := range sample {
			sample[i] = rows.Row(parallel.Cut(rows.Len(), 2*i+1, 2*len(sample)))[j]
		}
		slices.Sort(sample[:])
		centre[j] = sample[len(sample)/2]
	}
	return centre
}

// rounder is one goroutine's use of a quantizer.
type rounder struct {
	quantizer
	integers, packed []int32
}

func (z quantizer) newRounder() *rounder {
	return &rounder{z, parallel.Scratch[int32](nil, z.words()*int(z.to)), parallel.Scratch[int32](nil, z.words())}
}

// round returns x's integers packed into words, which last until the next call.
func (z *rounder) round(x []float32) (words []int32, q quantized) {
	words, scratch := z.packed, z.integers
	q.squares = wideSquaredDistance(x, z.centre)
	length := math.Sqrt(q.squares)
	if z.to == int8s {
		q.scale = max(leastScale, simd.Farthest(x, z.centre)*(1.0/127))
	} else {
		q.scale = max(leastScale, float32(length*(1.0/int16Length)))
	}
	gain := 1 / q.scale
	missed := simd.RoundScaled(scratch[:len(x)], x, z.centre, gain)
	// The squares of the error were summed in float32, and the difference, the gain and their product each have a relative error of 2⁻²⁴.
	q.length = float32(length * float64(gain) * (1 + 0x1p-20))
	q.missed = float32(math.Sqrt(float64(missed)*(1+float64(len(x)+4)*0x1p-22))) + q.length*0x1p-21
	if z.to == int8s {
		for i := range words {
			four := (*[4]int32)(scratch[4*i:])
			words[i] = four[0]&0xff | four[1]&0xff<<8 | four[2]&0xff<<16 | four[3]<<24
			q.sum += four[0] + four[1] + four[2] + four[3]
		}
		q.sum = q.sum << 10 >> 10 // RoundScaled leaves a constant above the low 22 bits, and the sum fits in those
		return words, q
	}
	for i := range words {
		two := (*[2]int32)(scratch[2*i:])
		words[i] = two[0]&0xffff | two[1]<<16
	}
	return words, q
}

// worstCase has the greatest length and error among some rounded vectors.
type worstCase struct{ length, missed float32 }

func (w *worstCase) include(length, missed float32) {
	if length > w.length {
		w.length = length
	}
	if missed > w.missed {
		w.missed = missed
	}
}

// slack bounds how far the integer product of a vector of w's and one of other's is from their true product, in units of their scales.
// If u = X + e and v = W + f, then u·v − X·W = e·v + X·f, which by the Cauchy–Schwarz inequality is at most |e||v| + (|u| + |e|)|f|.
// The last terms allow for the rounding when the product becomes a float32 score.
func (w worstCase) slack(other worstCase) int32 {
	u, e, v, f := float64(w.length), float64(w.missed), float64(other.length), float64(other.missed)
	return int32(e*v+(u+e)*f+u*v*0x1p-20) + 2
}

// halfNorm is |x − centre|²/2, a little low so that rounding cannot raise a score.
func (q quantized) halfNorm() float32 { return float32(q.squares / 2 * (1 - 0x1p-21)) }

// wideError bounds the relative error of any float64 sum or square root in a search.
const wideError = 0x1p-30

// leastSquare is a lower bound on the squared distance from this query of a row with that score: |x|² + 2·score, minus an allowance for
// rounding.
func (q *quantized) leastSquare(score float32) float64 {
	const underflow = 0x1p-118
	return q.squares*(1-wideError) - underflow + 2*float64(score)
}

// mostSquare is an upper bound on the squared distance of a row whose true score is at most bound.
func (q *quantized) mostSquare(bound float32) float64 {
	return q.squares*(1+wideError) + 2*float64(bound)
}

// interleave writes a vector's words to every step-th place, with some bits flipped.
func interleave(to []int32, step int, words []int32, flip int32) {
	for i, word := range words {
		to[i*step] = word ^ flip
	}
}
