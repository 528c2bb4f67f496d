package cpu

import (
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// integerType is what a vector's features are rounded to.
type integerType int

const (
	int16s integerType = iota
	int8s
	int7s // in bytes, for a processor that sums their products in 16 bits
)

// perWord is the number of them in a word of 32 bits.
func (to integerType) perWord() int {
	if to == int16s {
		return 2
	}
	return 4
}

func (to integerType) routine() simd.ScoreRoutine {
	return [...]simd.ScoreRoutine{simd.Scores, simd.ByteScores, simd.SmallByteScores}[to]
}

// quantizer rounds vectors for the product. After the centre is subtracted, a vector is a scale times the sum of a vector of
// integers and a rounding error.
type quantizer struct {
	centre []float32
	to     integerType
}

func (z quantizer) words() int { return ceilDiv(len(z.centre), z.to.perWord()) }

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
	// The int7s that share a sum of 16 bits have at most this length before they are rounded. They are 64, so rounding adds at most 4, and
	// by the Cauchy–Schwarz inequality the sum is at most 181², which an int16 holds.
	int7RunLength = 176.9
	int7Offset    = 64
	leastScale    = 0x1p-100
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
	return &rounder{z, parallel.Scratch[int32](nil, z.words()*z.to.perWord()), parallel.Scratch[int32](nil, z.words())}
}

// round returns x's integers packed into words, which last until the next call. It fills in q where that lies, since copying a struct
// that has just been written field by field stalls the processor.
func (z *rounder) round(x []float32, q *quantized) (words []int32) {
	words, scratch := z.packed, z.integers
	q.squares, q.sum = wideSquaredDistance(x, z.centre), 0
	length := math.Sqrt(q.squares)
	switch z.to {
	case int16s:
		q.scale = max(leastScale, float32(length*(1.0/int16Length)))
	case int8s:
		q.scale = max(leastScale, simd.Farthest(x, z.centre)*(1.0/127))
	case int7s:
		q.scale = max(leastScale, simd.Farthest(x, z.centre)*(1.0/63), float32(z.longestRun(x)*(1/int7RunLength)))
	}
	gain := 1 / q.scale
	missed := simd.RoundScaled(scratch[:len(x)], x, z.centre, gain)
	// The squares of the error were summed in float32, and the difference, the gain and their product each have a relative error of 2⁻²⁴.
	q.length = float32(length * float64(gain) * (1 + 0x1p-20))
	q.missed = float32(math.Sqrt(float64(missed)*(1+float64(len(x)+4)*0x1p-22))) + q.length*0x1p-21
	if z.to != int16s {
		for i := range words {
			four := (*[4]int32)(scratch[4*i:])
			words[i] = four[0]&0xff | four[1]&0xff<<8 | four[2]&0xff<<16 | four[3]<<24
			q.sum += four[0] + four[1] + four[2] + four[3]
		}
		q.sum = q.sum << 10 >> 10 // RoundScaled leaves a constant above the low 22 bits, and the sum fits in those
		return words
	}
	for i := range words {
		two := (*[2]int32)(scratch[2*i:])
		words[i] = two[0]&0xffff | two[1]<<16
	}
	return words
}

// longestRun is the greatest length of the features of x − centre that share a sum in simd.SmallByteScores.
func (z quantizer) longestRun(x []float32) float64 {
	const run = 4 * simd.SmallByteRun
	most := 0.0
	for first := 0; first < len(x); first += run {
		var low, high float64
		values, centre, j := x[first:min(len(x), first+run)], z.centre[first:], 0
		for ; j+4 <= len(values); j += 4 {
			v, c := (*[4]float32)(values[j:]), (*[4]float32)(centre[j:])
			d0, d1, d2, d3 := float64(v[0]-c[0]), float64(v[1]-c[1]), float64(v[2]-c[2]), float64(v[3]-c[3])
			low, high = low+(d0*d0+d1*d1), high+(d2*d2+d3*d3)
		}
		rest := wideSquaredDistance(values[j:], centre[j:])
		most = max(most, low+rest, high+rest)
	}
	return math.Sqrt(most)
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
func (q *quantized) halfNorm() float32 { return float32(q.squares / 2 * (1 - 0x1p-21)) }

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

// interleave writes a vector's words to every step-th place.
func interleave(to []int32, step int, words []int32) {
	for i, word := range words {
		to[i*step] = word
	}
}

// setRow puts a vector in a panel, from its lane on. Bytes get the offset that makes them unsigned, if the routine needs one.
func (z quantizer) setRow(to, words []int32) {
	const eachByte = 0x01010101
	kept, flipped := uint32(math.MaxUint32), uint32(0)
	switch z.to {
	case int8s:
		flipped = simd.ByteOffset * eachByte
	case int7s:
		kept, flipped = 0x7f*eachByte, int7Offset*eachByte
	}
	for i, word := range words {
		to[i*simd.ScoreLanes] = int32(uint32(word)&kept ^ flipped)
	}
}

// queryWords is the number of words that setQuery writes.
func (z quantizer) queryWords() int {
	if z.to == int7s {
		return z.words() + ceilDiv(z.words(), simd.SmallByteRun)
	}
	return z.words()
}

// setQuery puts a vector among a panel's queries, from its lane on. The rows' offset adds that many times the sum of the query's bytes
// to a product. For int7s each run starts below 0 by its part of that. For int8s, setQuery returns what the whole sum must start at.
func (z quantizer) setQuery(to, words []int32, q *quantized) (start int32) {
	if z.to != int7s {
		interleave(to, simd.ScoreQueries, words)
		return -simd.ByteOffset * q.sum
	}
	for first, step := 0, 0; first < len(words); first, step = first+simd.SmallByteRun, step+simd.SmallByteRun+1 {
		run, sums := words[first:min(len(words), first+simd.SmallByteRun)], uint32(0)
		for i, word := range run { // each half of sums adds up its two bytes, plus 128 each
			unsigned := uint32(word) ^ 0x80808080
			to[(step+1+i)*simd.ScoreQueries], sums = word, sums+unsigned&0x00ff00ff+unsigned>>8&0x00ff00ff
		}
		low, high := int32(sums&0xffff)-256*int32(len(run)), int32(sums>>16)-256*int32(len(run))
		to[step*simd.ScoreQueries] = -int7Offset*low&0xffff | -int7Offset*high<<16
	}
	return 0
}
