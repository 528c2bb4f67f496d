package cpuref

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// matrix gives the equations of a [kernel.Matrix]. The nets themselves use a matrix in the host's memory as any other.
type matrix struct {
	backend
	cols   int
	values []float32
}

func (b backend) NewMatrix(rows, cols int, values []float32) (kernel.Matrix, error) {
	m := &matrix{b, cols, make([]float32, rows*cols)}
	copy(m.values, values)
	return m, nil
}

func (b backend) MultiplyInto(ctx context.Context, p kernel.Product, left, right kernel.Matrix, bias []float32, result kernel.Matrix) error {
	return b.Multiply(ctx, p, left.(*matrix).values, right.(*matrix).values, bias, result.(*matrix).values)
}

func (m *matrix) Read(values []float32) error {
	copy(values, m.values)
	return nil
}

func notFinite(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }

func (m *matrix) FirstNotFinite(ctx context.Context) (int, error) {
	return slices.IndexFunc(m.values, notFinite), ctx.Err()
}

func (m *matrix) Sum(ctx context.Context) (float32, error) { return m.backend.Sum(ctx, m.values) }

func (m *matrix) Min(ctx context.Context) (kernel.Extreme, error) {
	return m.backend.Min(ctx, m.values)
}

func (m *matrix) Max(ctx context.Context) (kernel.Extreme, error) {
	return m.backend.Max(ctx, m.values)
}

func (m *matrix) Summarize(ctx context.Context) ([]kernel.Summary, error) {
	columns := make([]kernel.Summary, m.cols)
	for i, v := range m.values {
		c := &columns[i%m.cols]
		if i < m.cols {
			*c = kernel.Summary{Least: v, Greatest: v, Origin: v}
		}
		d := float64(v) - float64(c.Origin)
		c.Least, c.Greatest, c.Sum, c.Squares = min(c.Least, v), max(c.Greatest, v), c.Sum+d, c.Squares+d*d
	}
	return columns, ctx.Err()
}

func (m *matrix) SumGroups(ctx context.Context, groups []int32, sums []float64) error {
	for i, v := range m.values {
		sums[int(groups[i/m.cols])*m.cols+i%m.cols] += float64(v)
	}
	return ctx.Err()
}

// scaled returns a pattern's row, and its features before they are rounded.
func (m *matrix) scaled(rows kernel.Scaled, pattern int) (row []float32, scaled []float64) {
	row = slices.Clone(m.values[rows.Row(pattern)*m.cols:][:m.cols])
	for _, c := range rows.Constants {
		if !notFinite(row[c.Feature]) {
			row[c.Feature] = c.Value
		}
	}
	gain, squares := rows.Gain*float64(max(1, rows.Grid)), 0.0
	for _, v := range row {
		squares += float64(v) * float64(v)
	}
	if rows.Unit && squares > 0 && !math.IsInf(squares, 0) {
		gain /= math.Sqrt(squares)
	}
	for j, v := range row {
		scaled = append(scaled, (float64(v)-rows.Offset[j])/rows.Span[j]*gain)
	}
	return row, scaled
}

func (m *matrix) CheckScaled(ctx context.Context, rows kernel.Scaled) (found kernel.Checked, _ error) {
	for i := range rows.Count {
		row, scaled := m.scaled(rows, i)
		for j, v := range scaled {
			if notFinite(row[j]) || rows.Grid == 0 && math.Abs(v) > kernel.MaxValue {
				return kernel.Checked{Bad: true, Row: rows.Row(i), Feature: j, Value: row[j]}, nil
			}
			if rows.Grid > 0 && (v < -0.5 || v >= float64(rows.Grid)+0.5) {
				found.Clamped++
			}
		}
	}
	return found, ctx.Err()
}

func (m *matrix) ReadScaled(ctx context.Context, rows kernel.Scaled, patterns []float32) error {
	for i := range rows.Count {
		pattern := patterns[i*rows.Stride:][:rows.Stride]
		clear(pattern)
		copy(pattern[m.cols:], rows.Part(i, 1).Tail)
		_, scaled := m.scaled(rows, i)
		for j, v := range scaled {
			pattern[j] = float32(v)
			if rows.Grid > 0 {
				pattern[j] = math.Float32frombits(uint32(max(0, min(math.Floor(v+0.5), float64(rows.Grid)))))
			}
		}
	}
	return ctx.Err()
}

func (*matrix) Close() {}
