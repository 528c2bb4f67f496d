package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

const tileRows = simd.TileRows

// tiles holds rows as the distance routines read them. The last tile is padded with zeros.
type tiles struct {
	values          []float32
	count, features int
}

// newTiles takes the rows that order lists, or all if it is nil.
func newTiles(rows kernel.Rows, order rowOrder) tiles {
	t := tiles{count: order.count(rows), features: rows.Features}
	t.values = make([]float32, t.padded()*t.features)
	_ = parallel.For(context.Background(), t.padded()/tileRows, 2*tileRows*t.features, func(from, to int) { // only cancellation fails it
		for i := from * tileRows; i < min(t.count, to*tileRows); i++ {
			t.set(i, rows.Row(int(order.row(i))))
		}
	})
	return t
}

// padded is the number of rows in whole tiles.
func (t tiles) padded() int { return ceilDiv(t.count, tileRows) * tileRows }

// from returns the values from a row's first feature on. Its next feature is tileRows further.
func (t tiles) from(row int) []float32 {
	return t.values[row/tileRows*tileRows*t.features+row%tileRows:]
}

func (t tiles) set(row int, x []float32) {
	to := t.from(row)
	for j, v := range x[:t.features] {
		to[j*tileRows] = v
	}
}

func (t tiles) get(row int, x []float32) {
	from := t.from(row)
	for j := range x[:t.features] {
		x[j] = from[j*tileRows]
	}
}

// metric is one distance, from rows for one query and for four, from one tile with its nearest row, and from boxes.
type metric struct {
	ofOne   func(out, x, tiles []float32)
	ofFour  func(out []float32, pitch int, x []float32, stride int, tiles []float32)
	ofTile  func(out, x, tile []float32) (least float32, lane int)
	ofBoxes func(out, x, boxes []float32)
}

var (
	squared  = metric{simd.SquaredDistances, simd.SquaredDistancesOfFour, simd.SquaredDistancesOfTile, simd.SquaredDistancesOfBoxes}
	absolute = metric{simd.AbsoluteDistances, simd.AbsoluteDistancesOfFour, simd.AbsoluteDistancesOfTile, simd.AbsoluteDistancesOfBoxes}
)

// metricOf has only ofOne for queries with gaps.
func metricOf(m kernel.Metric, gaps bool) metric {
	switch {
	case m == kernel.Manhattan && gaps:
		return metric{ofOne: simd.AbsoluteDistancesWithGaps}
	case m == kernel.Manhattan:
		return absolute
	case gaps:
		return metric{ofOne: simd.SquaredDistancesWithGaps}
	}
	return squared
}

// runRows is the number of rows that a group of queries shares while they are in the cache.
func (t tiles) runRows() int {
	const runValues, mostTiles = 1 << 15, 32
	return min(t.padded(), tileRows*max(1, min(mostTiles, runValues/(tileRows*t.features))))
}

// newDistances makes the scratch space for scan.
func (t tiles) newDistances() []float32 { return make([]float32, 4*t.runRows()) }

// scan compares a group of padded queries with every row, in order. Visit takes one query's distances from the rows
// that start at first, and may change them.
func (t tiles) scan(ctx context.Context, queries []float32, measure metric, distances []float32, visit func(query, first int, distances []float32)) {
	stride, run := kernel.Stride(t.features), t.runRows()
	count := len(queries) / stride
	for first := 0; first < t.count && ctx.Err() == nil; first += run {
		rows := min(run, t.count-first)
		for q := 0; q < count; {
			out, x, taken := distances[:ceilDiv(rows, tileRows)*tileRows], queries[q*stride:][:t.features], 1
			if q+4 <= count && measure.ofFour != nil {
				measure.ofFour(out, run, x, stride, t.from(first))
				taken = 4
			} else {
				measure.ofOne(out, x, t.from(first))
			}
			for i := range taken {
				visit(q+i, first, distances[i*run:][:rows])
			}
			q += taken
		}
	}
}

// rounding bounds the error of the distances that tiles give.
type rounding struct{ gain, floor float32 }

// newRounding allows for an error of (features + 4)·2⁻²⁴ in each of two sums, and for terms that underflow.
func newRounding(features int) rounding {
	return rounding{1 + 3*float32(features+4)*0x1p-24, 3 * float32(features) * 0x1p-126}
}

// above is more than the computed distance of any row that is truly no further than one with this distance.
func (r rounding) above(distance float32) float32 { return distance*r.gain + r.floor }
