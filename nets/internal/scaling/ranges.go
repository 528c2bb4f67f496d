package scaling

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Ranges describes each feature's finite values in some rows. It is quicker to find than [Totals], and its sums have only the digits of float32.
type Ranges struct {
	// Least is above Greatest if a feature has no values.
	Least, Greatest []float32
	Sums            []float64
	Counts          []int
}

var infinity = float32(math.Inf(1))

// inBlocks describes the blocks of a matrix on all cores. They depend on its size alone, and so do any sums over them.
func inBlocks[T any](ctx context.Context, x nets.Matrix, describe func(first int, block nets.Matrix) T) ([]T, error) {
	const mostBlocks, leastValues, leastRows = 64, 1 << 18, 64
	blocks := make([]T, max(1, min(mostBlocks, len(x.Values)/leastValues, x.Rows/leastRows)))
	err := parallel.For(ctx, len(blocks), leastValues, func(from, to int) {
		for i := from; i < to; i++ {
			start, end := parallel.Cut(x.Rows, i, len(blocks)), parallel.Cut(x.Rows, i+1, len(blocks))
			blocks[i] = describe(start, nets.Matrix{Rows: end - start, Cols: x.Cols, Values: x.Values[start*x.Cols : end*x.Cols], Gaps: x.Gaps})
		}
	})
	return blocks, err
}

// RangesOf takes rows that have Values.
func RangesOf(x nets.Matrix) *Ranges {
	parts, _ := inBlocks(context.Background(), x, func(_ int, block nets.Matrix) *Ranges { // only cancellation fails it
		bounds := newRunBounds(block)
		for values := range slices.Chunk(block.Values, len(bounds.least)) {
			bounds.add(values)
		}
		r := bounds.ranges(block)
		for j, sum := range r.Sums {
			if !scaler.Finite(float32(sum)) {
				r.passOverGaps(block, j)
			}
		}
		return &r
	})
	for _, part := range parts[1:] {
		parts[0].add(part)
	}
	return parts[0]
}

func (r *Ranges) add(more *Ranges) {
	for j := range r.Sums {
		r.Least[j], r.Greatest[j] = min(r.Least[j], more.Least[j]), max(r.Greatest[j], more.Greatest[j])
		r.Sums[j], r.Counts[j] = r.Sums[j]+more.Sums[j], r.Counts[j]+more.Counts[j]
	}
}

// runBounds has the bounds and the sum of each place in a run of rows. Narrow rows are taken many at a time, as one long row.
type runBounds struct{ least, greatest, sums []float32 }

func newRunBounds(x nets.Matrix) runBounds {
	const runValues = 512
	run := x.Cols * max(1, min(x.Rows, runValues/x.Cols))
	return runBounds{slices.Repeat([]float32{infinity}, run), slices.Repeat([]float32{-infinity}, run), make([]float32, run)}
}

func (b runBounds) add(run []float32) { simd.Accumulate(run, b.least, b.greatest, b.sums) }

// ranges means nothing for a feature whose sum is not finite.
func (b runBounds) ranges(x nets.Matrix) Ranges {
	r := Ranges{b.least[:x.Cols], b.greatest[:x.Cols], make([]float64, x.Cols), slices.Repeat([]int{x.Rows}, x.Cols)}
	for j := range x.Cols {
		for lane := j; lane < len(b.sums); lane += x.Cols {
			r.Least[j], r.Greatest[j], r.Sums[j] = min(r.Least[j], b.least[lane]), max(r.Greatest[j], b.greatest[lane]), r.Sums[j]+float64(b.sums[lane])
		}
	}
	return r
}

// passOverGaps describes one feature again, value by value.
func (r *Ranges) passOverGaps(x nets.Matrix, j int) {
	least, greatest, sum, count := infinity, -infinity, 0.0, 0
	for i := j; i < len(x.Values); i += x.Cols {
		if v := x.Values[i]; scaler.Finite(v) {
			least, greatest, sum, count = min(least, v), max(greatest, v), sum+float64(v), count+1
		}
	}
	r.Least[j], r.Greatest[j], r.Sums[j], r.Counts[j] = least, greatest, sum, count
}
