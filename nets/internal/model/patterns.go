package model

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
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

// Scale fills p from some rows of x, which is in memory.
func (p Patterns) Scale(ctx context.Context, s *nets.Scaling, x nets.Matrix, rows scaler.RowSubset) error {
	to := scaler.Buffer[float32]{Scaler: scaler.New(ScalingView(s), p.Stride, false), Input: kernel.OnHost(p.Values)}
	return to.FromHost(ctx, View(x), rows)
}

// Scaler makes the padded patterns that a model's kernel takes.
func (c *Common) Scaler(takesGaps bool) *scaler.Scaler[float32] {
	return scaler.New(ScalingView(&c.Scaling), kernel.Stride(c.Features), takesGaps)
}

// ScalingView gives a scaling as package scaler takes it.
func ScalingView(s *nets.Scaling) scaler.Scaling {
	return scaler.Scaling{Offset: s.Offset, Span: s.Span, Precise: s.Precise, Constants: s.Constants, Transforms: s.Transforms, Unit: s.Method == nets.Unit}
}

// View does the same for a matrix in memory.
func View(x nets.Matrix) scaler.Matrix {
	return scaler.Matrix{Cols: x.Cols, Values: x.Values, Remainders: x.Remainders, Gaps: x.Gaps, Coded: CodedRows(x)}
}

// Within reports whether all values are finite, and at most bound from 0.
func Within(values []float32, bound float64) bool {
	r := scaling.RangesOf(nets.Matrix{Rows: len(values), Cols: 1, Values: values})
	return r.Counts[0] == len(values) && float64(max(-r.Least[0], r.Greatest[0])) <= bound
}

// SquaredDistance is between two rows without gaps. It is the same from either side, and on every processor.
func SquaredDistance(a, b []float32) (sum float64) {
	b = b[:len(a)]
	for j, v := range a {
		d := float64(v) - float64(b[j])
		sum += float64(d * d)
	}
	return sum
}
