package scaling

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/precision"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/transform"
)

// This file finds quartiles by radix selection. Each value has a key whose bits are in the values' order. A pass counts the next few
// bits of the keys that start as a wanted one does, which gives those bits of the wanted one. So the result is exact, the
// time is linear, the memory does not grow with the rows, and ranks need only add up their counts.

// orderStatistics is how many values the three quartiles lie between.
const orderStatistics = 6

// quartileSearch finds one feature's.
type quartileSearch struct {
	feature int
	rows    int // that have a value
	// A precise feature has keys of 64 bits, which are of its distance from base. Others have keys of 32.
	precise bool
	base    float64

	unknown  int                     // the bits at the end of each key that are still to be found
	prefixes [orderStatistics]uint64 // the bits before those
	places   [orderStatistics]int    // of each wanted value among those with its prefix, from 0

	// These are of the current pass. Counts has a run of 2^digit for each distinct prefix.
	digit    int
	distinct []uint64
	counts   []float64
}

func newQuartileSearch(feature int, f Summary, precise bool) quartileSearch {
	q := quartileSearch{feature: feature, rows: f.Rows, precise: precise, base: f.Base, unknown: 32}
	if precise {
		q.unknown = 64
	}
	for k := range q.places {
		below, fraction := q.position(k / 2)
		q.places[k] = below + k%2*int(math.Ceil(fraction))
	}
	return q
}

// position places quartile 0, 1 or 2 a fraction of the way from one sorted value to the next, as NumPy's linear interpolation does.
func (q *quartileSearch) position(quartile int) (below int, fraction float64) {
	quarters := int64(q.rows-1) * int64(quartile+1)
	return int(quarters / 4), float64(quarters%4) / 4
}

// startPass takes its counts from the start of spare, and returns the rest.
func (q *quartileSearch) startPass(digit int, spare []float64) []float64 {
	q.digit, q.distinct = min(digit, q.unknown), slices.Compact(append(q.distinct[:0], q.prefixes[:]...))
	q.counts = spare[:len(q.distinct)<<q.digit]
	return spare[len(q.counts):]
}

func (q *quartileSearch) count(x nets.Matrix) {
	remainders, unknown, digit := x.Remainders[q.feature], uint(q.unknown), uint(q.digit)
	for i := range x.Rows {
		v := x.Values[i*x.Cols+q.feature]
		if !scaler.Finite(v) {
			continue
		}
		key := keyOf(uint64(math.Float32bits(v)), 32)
		if q.precise {
			distance := float64(v) - q.base
			if remainders != nil {
				distance += remainders[i]
			}
			key = keyOf(math.Float64bits(distance), 64)
		}
		if k := slices.Index(q.distinct, key>>unknown); k >= 0 {
			q.counts[k<<digit|int(key>>(unknown-digit))&(1<<digit-1)]++
		}
	}
}

// keyOf flips a float's sign bit, and all the bits of a negative one.
func keyOf(float uint64, width uint) uint64 {
	sign := uint64(1) << (width - 1)
	return float ^ (sign | -(float>>(width-1))&(sign-1))
}

// endPass adds a digit to each prefix. It reports whether the counts had all of the wanted values.
func (q *quartileSearch) endPass() bool {
	for k, prefix := range q.prefixes {
		counts, digit := q.counts[slices.Index(q.distinct, prefix)<<q.digit:][:1<<q.digit], 0
		for ; digit < len(counts) && q.places[k] >= int(counts[digit]); digit++ {
			q.places[k] -= int(counts[digit])
		}
		if digit == len(counts) {
			return false
		}
		q.prefixes[k] = prefix<<q.digit | uint64(digit)
	}
	q.unknown -= q.digit
	return true
}

// value gives one of the wanted values, less the base, once all of its key is known.
func (q *quartileSearch) value(k int) float64 {
	if q.precise {
		return math.Float64frombits(floatOf(q.prefixes[k], 64))
	}
	return float64(math.Float32frombits(uint32(floatOf(q.prefixes[k], 32))))
}

// floatOf undoes keyOf.
func floatOf(key uint64, width uint) uint64 {
	sign := uint64(1) << (width - 1)
	return key ^ (sign | (key>>(width-1)-1)&(sign-1))
}

// fit gives the median and the interquartile range of the transformed values. A transform keeps their order, so only six need it.
// A range that is only rounding is 0.
func (q *quartileSearch) fit(t transform.Transform) (median, spread float64) {
	base, at := q.base, q.value
	if t.Function != transform.None {
		base, at = 0, func(k int) float64 { return t.Apply(q.base + q.value(k)) }
	}
	quartile := func(i int) float64 {
		_, fraction := q.position(i)
		return at(2*i) + float64(fraction*(at(2*i+1)-at(2*i)))
	}
	least, greatest := q.value(0), q.value(orderStatistics-1)
	if greatest-least < 1 && precision.OnlyRounding(q.base+least, q.base+greatest) {
		return base + quartile(1), 0
	}
	return base + quartile(1), quartile(2) - quartile(0)
}

// digitWidth chooses the bits that a pass finds. Three passes are enough, unless their counts would outnumber the
// values, or take more than 8 MB and 768 bytes for each feature.
func digitWidth(searches []quartileSearch) int {
	const widest, fewCounts, manyCounts, countsPerValueSought = 11, 1 << 16, 1 << 20, 16
	values, sought := 0.0, float64(orderStatistics*len(searches))
	for _, q := range searches {
		values += float64(q.rows)
	}
	counts := max(fewCounts, min(values, max(manyCounts, countsPerValueSought*sought)))
	return max(1, min(widest, bits.Len(uint(counts/sought))-1))
}

// findQuartiles passes over the rows until every search has ended.
func findQuartiles(ctx context.Context, rows Rows, searches []quartileSearch) error {
	if len(searches) == 0 {
		return nil
	}
	digit, open := digitWidth(searches), make([]*quartileSearch, len(searches))
	for i := range searches {
		open[i] = &searches[i]
	}
	counts := make([]float64, orderStatistics*len(searches)<<digit)
	for len(open) > 0 {
		clear(counts)
		spare := counts
		for _, q := range open {
			spare = q.startPass(digit, spare)
		}
		if err := rows.Scan(ctx, func(x nets.Matrix) error { return countKeys(ctx, x, open) }); err != nil {
			return err
		}
		if err := rows.Ranks().AllReduce(counts[:len(counts)-len(spare)]); err != nil {
			return err
		}
		for _, q := range open {
			if !q.endPass() {
				return invalid.Errorf("feature %d changed while it was being read", q.feature+1)
			}
		}
		open = slices.DeleteFunc(open, func(q *quartileSearch) bool { return q.unknown == 0 })
	}
	return nil
}

// countKeys spreads the features over the cores. It takes only as many rows at a time as stay in the cache while each column is read.
func countKeys(ctx context.Context, x nets.Matrix, searches []*quartileSearch) error {
	const blockValues, leastRows, keyCost = 1 << 19, 256, 8
	size := max(leastRows, blockValues/x.Cols)
	for start := 0; start < x.Rows; start += size {
		block := x.Slice(start, min(x.Rows, start+size))
		if err := parallel.For(ctx, len(searches), keyCost*block.Rows, func(from, to int) {
			for _, q := range searches[from:to] {
				q.count(block)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
