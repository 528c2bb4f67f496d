package model

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Patterns are scaled rows or units, padded as kernels take them.
type Patterns struct {
	Values                 []float32
	Rows, Features, Stride int
}

// NewPatterns returns rows of zeros.
func NewPatterns(rows, features int) Patterns {
	stride := kernel.Stride(features)
	return Patterns{make([]float32, rows*stride), rows, features, stride}
}

// Padded takes rows that have no padding, and copies them if they need some.
func Padded(values []float32, features int) Patterns {
	if kernel.Stride(features) == features {
		return Patterns{values, len(values) / features, features, features}
	}
	p := NewPatterns(len(values)/features, features)
	for i := range p.Rows {
		copy(p.Row(i), values[i*features:][:features])
	}
	return p
}

// Row returns a row with its padding.
func (p Patterns) Row(i int) []float32 { return p.Values[i*p.Stride:][:p.Stride] }

// KernelRows returns the same rows, as a kernel that keeps them takes them.
func (p Patterns) KernelRows() kernel.Rows {
	return kernel.Rows{Values: p.Values, Features: p.Features, Stride: p.Stride}
}

// Head returns the first rows.
func (p Patterns) Head(rows int) Patterns {
	return Patterns{p.Values[:rows*p.Stride], rows, p.Features, p.Stride}
}

// Select copies some rows.
func (p Patterns) Select(rows []int) Patterns {
	chosen := NewPatterns(len(rows), p.Features)
	for i, row := range rows {
		copy(chosen.Row(i), p.Row(row))
	}
	return chosen
}

// Unpadded copies the rows into a matrix.
func (p Patterns) Unpadded() nets.Matrix {
	m := nets.Matrix{Rows: p.Rows, Cols: p.Features, Values: make([]float32, p.Rows*p.Features)}
	for i := range p.Rows {
		copy(m.Row(i), p.Row(i))
	}
	return m
}

// Pick chooses n distinct rows at random.
func (p Patterns) Pick(n int, seed uint64) []int { return seeded.Pick(p.Rows, n, seed, -1) }

// From names the rows that start at first.
func From(first int) func(int) int { return func(i int) int { return first + i } }

// Among names the rows of a list.
func Among(rows []int) func(int) int { return func(i int) int { return rows[i] } }

// Scale fills p from the rows of x that rowAt names.
func (p Patterns) Scale(ctx context.Context, s *nets.Scaling, x nets.Matrix, rowAt func(int) int) error {
	x.Gaps = false
	return p.ScaleWithGaps(ctx, s, x, rowAt)
}

// ScaleWithGaps also takes a matrix that has gaps, and gives kernel.Gap for each.
func (p Patterns) ScaleWithGaps(ctx context.Context, s *nets.Scaling, x nets.Matrix, rowAt func(int) int) error {
	var broken atomic.Bool
	err := parallel.For(ctx, p.Rows, scaleCost*p.Features, func(from, to int) {
		rows := scaling.NewRows(s, x)
		if _, j := p.scaleRows(s, &rows, from, to, rowAt); j >= 0 {
			broken.Store(true)
		}
	})
	if !broken.Load() {
		return err
	}
	rows := scaling.NewRows(s, x)
	i, j := p.scaleRows(s, &rows, 0, p.Rows, rowAt)
	if v := x.Row(rowAt(i))[j]; !scaling.IsGap(x, v) {
		return scaling.OutOfRange(rowAt(i), j, v)
	}
	return invalid.Errorf("row %d has no values", rowAt(i)+1)
}

// scaleCost is the work for one value.
const scaleCost = 4

// scaleInTurn is ScaleWithGaps for a few rows from first on, without allocating. It reports whether all were in bounds.
func (p Patterns) scaleInTurn(rows *scaling.Rows, s *nets.Scaling, x nets.Matrix, first int) (ok bool) {
	rows.Take(s, x)
	_, j := p.scaleRows(s, rows, 0, p.Rows, func(i int) int { return first + i })
	rows.Release()
	return j < 0
}

// scaleRows fills some of p's rows. It stops at the first value that is out of bounds, and otherwise gives feature −1.
func (p Patterns) scaleRows(s *nets.Scaling, rows *scaling.Rows, from, to int, rowAt func(int) int) (i, feature int) {
	for i := from; i < to; i++ {
		row, offsets := rows.At(rowAt(i))
		scaled, gain := p.Values[i*p.Stride:][:len(row)], s.Gain(row)
		done := len(row) &^ 3
		if done > 0 && !simd.Scale(scaled[:done], row, offsets, s.Span, gain, kernel.MaxValue) {
			done = 0
		}
		gaps := 0
		for j := done; j < len(row); j++ {
			wide := (float64(row[j]) - offsets[j]) / s.Span[j] * gain
			scaled[j] = float32(wide)
			if math.Abs(wide) <= kernel.MaxValue {
				continue
			}
			scaled[j], gaps = kernel.Gap, gaps+1
			if !rows.IsGap(row[j]) || gaps == len(row) {
				return i, j
			}
		}
	}
	return to, -1
}

// Within reports whether all values are finite, and at most bound from 0.
func Within(values []float32, bound float64) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= bound) })
}
