// Package scaler maps rows from the data's units to a net's, as (f(x) − offset)/span · gain, where f is the feature's transform.
// All scaling on the host goes through it: a reader supplies each transformed row, and the formula itself stands in package simd,
// beside its vector twins.
//
// Package nets imports it, so it has its own views of nets.Scaling and nets.Matrix. Package scaling fits the offsets and spans.
package scaler

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// Scaler makes a kernel's patterns from rows. It is safe for concurrent use.
type Scaler[T kernel.Value] struct {
	Scaling
	// Stride is the length of a pattern: its features, and then zeros.
	Stride int

	takesGaps bool
	grid      int32 // 0 for floats
	// vector is the simd routine, which takes a factor for each feature and reports a result that is past the bound.
	vector  func(out []T, x []float32, offsets, factors []float64, gain, bound float64) bool
	factors []float64
	bound   float64
	cost    int // of a row, for package parallel

	// Narrow rows are scaled many at a time, as one long row. These are the offsets and factors of such a run.
	runOnce                sync.Once
	runOffsets, runFactors []float64
}

// New makes float patterns, whose values must be within ±kernel.MaxValue. With takesGaps, a gap becomes kernel.Gap.
func New(s Scaling, stride int, takesGaps bool) *Scaler[float32] {
	s = s.prepared()
	cost := 4*len(s.Span) + transformCost*len(s.transformed)
	return &Scaler[float32]{Scaling: s, Stride: stride, takesGaps: takesGaps, vector: simd.Scale, factors: s.Span, bound: kernel.MaxValue, cost: cost}
}

// OnGrid makes Fuzzy ART's patterns: each scaled value times grid, rounded half up and clamped to [0, grid].
func OnGrid(s Scaling, stride int, grid int32) *Scaler[int32] {
	steps := make([]float64, len(s.Span))
	for j, span := range s.Span {
		steps[j] = float64(grid) / span
	}
	s = s.prepared()
	cost := len(s.Span) + transformCost*len(s.transformed)
	return &Scaler[int32]{Scaling: s, Stride: stride, grid: grid, vector: simd.ToGrid, factors: steps, bound: float64(grid), cost: cost}
}

// Buffer holds the latest patterns that a scaler has made, and reuses their memory. It is for one goroutine.
type Buffer[T kernel.Value] struct {
	*Scaler[T]
	kernel.Input[T]
	// Clamped counts the values among them that lay outside the grid.
	Clamped int

	reader reader
}

// Pattern returns one of those that FromHost made, with its padding.
func (b *Buffer[T]) Pattern(i int) []T { return b.Values[i*b.Stride:][:b.Stride] }

// FromHost scales some rows of x, into Values if that has the capacity. A few rows take no allocation.
func (b *Buffer[T]) FromHost(ctx context.Context, x Matrix, rows RowSubset) (err error) {
	x.Gaps = x.Gaps && b.takesGaps
	b.Input = kernel.OnHost(parallel.Scratch(b.Values, rows.Count*b.Stride))
	if !parallel.Small(rows.Count, b.cost) && b.scaleOnAllCores(ctx, x, rows) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Large input comes here only if it has a bad value, so that the error is always about the first one.
	return b.scaleHere(x, rows)
}

// scaleHere fills Values on the caller's goroutine.
func (b *Buffer[T]) scaleHere(x Matrix, rows RowSubset) (err error) {
	b.reader.open(&b.Scaling, x)
	b.Clamped, err = b.scaleRows(&b.reader, rows, 0, rows.Count)
	b.reader.close()
	return err
}

// scaleOnAllCores reports whether it scaled every row.
func (b *Buffer[T]) scaleOnAllCores(ctx context.Context, x Matrix, rows RowSubset) bool {
	var clamped atomic.Int64
	var failed atomic.Bool
	size := max(4, b.runRows())
	newReader := func() *reader {
		r := new(reader)
		r.open(&b.Scaling, x)
		return r
	}
	err := parallel.With(ctx, (rows.Count+size-1)/size, size*b.cost, newReader, func(r *reader, piece int) {
		if failed.Load() {
			return
		}
		count, err := b.scaleRows(r, rows, piece*size, min(rows.Count, (piece+1)*size))
		if err != nil {
			failed.Store(true)
		} else if count > 0 {
			clamped.Add(int64(count))
		}
	})
	b.Clamped = int(clamped.Load())
	return err == nil && !failed.Load()
}

// runRows is the number of rows in a run, or 0 if they are too wide to gain from one. The simd routines need a multiple of 4.
func (s *Scaler[T]) runRows() int {
	const runValues = 512
	return runValues / s.Stride &^ 3
}

// scaleRows makes patterns [start, end), and stops at the first bad value.
func (b *Buffer[T]) scaleRows(r *reader, rows RowSubset, start, end int) (clamped int, _ error) {
	size := b.runRows()
	for start < end {
		next := end
		if size > 0 && start+size <= end && r.plain() {
			next = start + size
			b.runOnce.Do(b.prepareRuns)
			if b.vector(b.Values[start*b.Stride:next*b.Stride], r.readRun(rows, start, next, b.Stride), b.runOffsets, b.runFactors, 1, b.bound) {
				start = next
			}
		}
		for ; start < next; start++ {
			count, err := b.scaleRow(b.Values[start*b.Stride:], r, rows.Row(start))
			if err != nil {
				return 0, err
			}
			clamped += count
		}
	}
	return clamped, nil
}

func (s *Scaler[T]) prepareRuns() {
	offsets, factors := make([]float64, s.Stride), slices.Repeat([]float64{1}, s.Stride)
	copy(offsets, s.Offset)
	copy(factors, s.factors)
	s.runOffsets, s.runFactors = slices.Repeat(offsets, s.runRows()), slices.Repeat(factors, s.runRows())
}

// scaleRow makes a pattern from row i. The simd routine takes whole groups of 4 features. The loop takes
// the rest, or all of them if some value is a gap, must be clamped or is out of range.
func (s *Scaler[T]) scaleRow(pattern []T, r *reader, i int) (clamped int, _ error) {
	row, offsets, gain := r.read(i)
	done, gaps, gap := len(row)&^3, 0, float32(kernel.Gap)
	if done > 0 && !s.vector(pattern[:done], row, offsets, s.factors, gain, s.bound) {
		done = 0
	}
	for j := done; j < len(row) && s.grid > 0; j++ {
		switch t := simd.GridValue(float64(row[j]), offsets[j], s.factors[j], gain); {
		case t >= 0 && t < s.bound+1:
			pattern[j] = T(t)
		case Finite(row[j]):
			pattern[j], clamped = T(max(0, min(s.bound, t))), clamped+1
		default:
			return 0, cmp.Or(r.refusal(i, j), NotFinite(i, j, row[j]))
		}
	}
	for j := done; j < len(row) && s.grid == 0; j++ {
		switch t := simd.ScaleValue(float64(row[j]), offsets[j], s.factors[j], gain); {
		case math.Abs(t) <= s.bound:
			pattern[j] = T(t)
		case r.x.Gaps && math.IsNaN(float64(row[j])):
			pattern[j], gaps = T(gap), gaps+1
		default:
			return 0, cmp.Or(r.refusal(i, j), outOfRange(i, j, r.given(i)[j]))
		}
	}
	if gaps == len(row) {
		return 0, invalid.Errorf("row %d has no values", i+1)
	}
	return clamped, nil
}

var infinity = float32(math.Inf(1))

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float32) bool { return v >= -math.MaxFloat32 && v <= math.MaxFloat32 }

// NotFinite is the error for a NaN or an infinity, at a row and a feature that are counted from 0.
func NotFinite(row, feature int, v float32) error {
	return invalid.Errorf("row %d, feature %d is %v: values must be finite, so neither NaN nor infinite", row+1, feature+1, v)
}

func outOfRange(row, feature int, v float32) error {
	if !Finite(v) {
		return NotFinite(row, feature, v)
	}
	return invalid.Errorf("row %d, feature %d is %v: values must be within ±%g once scaled", row+1, feature+1, v, kernel.MaxValue)
}
