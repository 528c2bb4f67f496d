package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

const tileRows = simd.TileRows

// tiles holds rows in tiles of tileRows, as the distance routines read them: a tile has its rows' first features, then their second,
// and so on. The last tile is padded with zeros.
type tiles struct {
	values          []float32
	count, features int
}

// newTiles takes the rows that order lists, or all if it is nil.
func newTiles(rows kernel.Rows, order rowOrder) tiles {
	t := tiles{count: order.count(rows), features: rows.Features}
	t.values = large.Make[float32](t.padded() * t.features)
	_ = parallel.For(context.Background(), t.padded()/tileRows, 2*tileRows*t.features, func(from, to int) { // only cancellation fails it
		for i := from * tileRows; i < min(t.count, to*tileRows); i++ {
			t.set(i, rows.Row(int(order.row(i))))
		}
	})
	return t
}

// padded is the number of rows in whole tiles.
func (t tiles) padded() int { return ceilDiv(t.count, tileRows) * tileRows }

// from returns the values starting at a row's first feature. The row's features are tileRows apart.
func (t tiles) from(row int) []float32 {
	return t.values[row/tileRows*tileRows*t.features+row%tileRows:]
}

func (t tiles) set(row int, x []float32) {
	to := t.from(row)
	for j, v := range x[:t.features] {
		to[j*tileRows] = v
	}
}

// setAll sets the first rows to the listed ones. It moves squares of four rows by four features, to spare most checks of bounds.
func (t tiles) setAll(rows kernel.Rows, list []int32) {
	i := 0
	for ; i+4 <= len(list); i += 4 {
		setFour(t.from(i), rows.Values, (*[4]int32)(list[i:]), rows.Stride, t.features)
	}
	for ; i < len(list); i++ {
		t.set(i, rows.Row(int(list[i])))
	}
}

func setFour(to, values []float32, rows *[4]int32, stride, features int) {
	for j := 0; j < features; j += 4 {
		quad := func(i int) *[4]float32 {
			start := int(rows[i])*stride + j
			return (*[4]float32)(values[start : start+4 : start+4])
		}
		a, b, c, d := quad(0), quad(1), quad(2), quad(3)
		if j+4 > features {
			for k := range features - j {
				*(*[4]float32)(to[(j+k)*tileRows:]) = [4]float32{a[k], b[k], c[k], d[k]}
			}
			return
		}
		square := (*[3*tileRows + 4]float32)(to[j*tileRows:])
		square[0], square[1], square[2], square[3] = a[0], b[0], c[0], d[0]
		square[tileRows], square[tileRows+1], square[tileRows+2], square[tileRows+3] = a[1], b[1], c[1], d[1]
		square[2*tileRows], square[2*tileRows+1], square[2*tileRows+2], square[2*tileRows+3] = a[2], b[2], c[2], d[2]
		square[3*tileRows], square[3*tileRows+1], square[3*tileRows+2], square[3*tileRows+3] = a[3], b[3], c[3], d[3]
	}
}

func (t tiles) get(row int, x []float32) {
	from := t.from(row)
	for j := range x[:t.features] {
		x[j] = from[j*tileRows]
	}
}

// metric holds one distance's routines: from one query to tiles, from four queries to tiles, and from one query to one tile or
// to one node's boxes.
type metric struct {
	ofOne           func(out, x, tiles []float32)
	ofFour          func(out []float32, pitch int, x []float32, stride int, tiles []float32)
	ofTile, ofBoxes func(out, x, values []float32, bound float32) (under uint64)
}

var (
	squared  = metric{simd.SquaredDistances, simd.SquaredDistancesOfFour, simd.SquaredDistancesOfTile, simd.SquaredDistancesOfBoxes}
	absolute = metric{simd.AbsoluteDistances, simd.AbsoluteDistancesOfFour, simd.AbsoluteDistancesOfTile, simd.AbsoluteDistancesOfBoxes}
)

// metricOf returns a distance's routines. For queries with gaps there is only ofOne.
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

// scan computes the distances from some padded queries to every row, a run of rows at a time. It calls visit for each query and run,
// with the number of the run's first row. visit may overwrite the distances.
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

// above returns a bound for a row with this computed distance. Any row that is truly at least as near has a computed distance below
// it.
func (r rounding) above(distance float32) float32 { return distance*r.gain + r.floor }
