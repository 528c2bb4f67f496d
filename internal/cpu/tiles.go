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

// newTiles takes padded patterns.
func newTiles(features int, patterns []float32) tiles {
	stride := kernel.Stride(features)
	t := tiles{count: len(patterns) / stride, features: features}
	t.values = make([]float32, t.padded()*features)
	for i := range t.count {
		t.set(i, patterns[i*stride:])
	}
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

// visitor takes one query's distances from the rows that start at first. It may change them.
type visitor func(query, first int, distances []float32)

// scan compares every query with every row, in order. A group of queries shares each run of rows while it is
// in the cache. For each group, begin returns what takes the distances, and what to call at the end.
func (t tiles) scan(ctx context.Context, queries []float32, measure metric, begin func(from, to int) (visitor, func())) error {
	const group, runValues = 32, 1 << 15
	stride, run := kernel.Stride(t.features), tileRows*max(1, min(32, runValues/(tileRows*t.features)))
	count, pitch := len(queries)/stride, min(run, t.padded())
	return parallel.With(ctx, ceilDiv(count, group), group*len(t.values)/8, func() []float32 {
		return make([]float32, 4*pitch)
	}, func(distances []float32, g int) {
		from, to := g*group, min(count, (g+1)*group)
		visit, end := begin(from, to)
		for first := 0; first < t.count && ctx.Err() == nil; first += run {
			rows := min(run, t.count-first)
			for q := from; q < to; {
				out, x, taken := distances[:ceilDiv(rows, tileRows)*tileRows], queries[q*stride:][:t.features], 1
				if q+4 <= to {
					measure.ofFour(out, pitch, x, stride, t.from(first))
					taken = 4
				} else {
					measure.ofOne(out, x, t.from(first))
				}
				for i := range taken {
					visit(q+i, first, distances[i*pitch:][:rows])
				}
				q += taken
			}
		}
		end()
	})
}
