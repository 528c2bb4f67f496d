package art

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// finestGrid is the most steps that [0, 1] can have without a sum overflowing.
func finestGrid(features int, alpha float64) int {
	return kernel.MaxARTNorm / (features + int(math.Ceil(alpha)))
}

// chooseGrid picks the number of steps in [0, 1]. It is a multiple of the features'
// whole-number spans, so pixels, counts and ratings fall on it exactly, and so do their ties.
func chooseGrid(spans []float64, alpha float64) int32 {
	finest, grid := finestGrid(len(spans), alpha), 1
	limit := finest / 16 // leaves four factors of 2, so that halves and quarters are exact too
	for _, span := range spans {
		if span == math.Trunc(span) && span <= float64(limit) {
			if factor := grid / gcd(grid, int(span)); factor <= limit/int(span) {
				grid = factor * int(span)
			}
		}
	}
	for grid <= finest/2 {
		grid *= 2
	}
	return int32(grid)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// kernelConfig puts the model's parameters in grid units.
func (m *Model) kernelConfig(vigilance float64) kernel.ARTConfig {
	c := kernel.ARTConfig{
		Features: m.common.Features, Grid: m.grid, MaxCategories: m.config.MaxCategories,
		Alpha: int32(max(1, math.Round(m.config.Alpha*float64(m.grid)))),
		Beta:  uint32(max(1, math.Round(m.config.Beta*kernel.FullRate))),
	}
	// The 1e-5 allows for the rounding of ρ: a match of exactly 0.9 must pass ρ = 0.9.
	c.MaxSpan = int32((1-vigilance)*float64(c.InputNorm()) + 1e-5)
	if c.MaxCategories == 0 {
		c.MaxCategories = math.MaxInt32
	}
	return c
}

// encoder scales rows onto the grid, a batch at a time.
type encoder struct {
	scaling *nets.Scaling
	grid    float64
	steps   []float64 // for one unit of each feature
	stride  int
	runs    runs
	last    encoded
}

// encoded is a batch on the grid, with the number of values that were clamped.
type encoded struct {
	patterns []int32
	clamped  int
	source   scaling.Rows
}

func (m *Model) newEncoder() *encoder {
	e := &encoder{scaling: new(m.common.Scaling), grid: float64(m.grid), stride: m.stride()}
	for _, span := range e.scaling.Span {
		e.steps = append(e.steps, e.grid/span)
	}
	e.runs = newRuns(e)
	return e
}

// encode returns the n rows of x that rowAt names, valid until the next call, and counts the values clamped.
func (e *encoder) encode(ctx context.Context, x nets.Matrix, n int, rowAt func(int) int) (patterns []int32, clamped int, err error) {
	err = e.encodeInto(ctx, &e.last, x, n, rowAt)
	return e.last.patterns, e.last.clamped, err
}

// encodeFrom takes n rows from first on. It changes only to, and does not allocate for a few rows.
func (e *encoder) encodeFrom(ctx context.Context, to *encoded, x nets.Matrix, first, n int) error {
	if parallel.Small(n, x.Cols) {
		to.patterns = parallel.Scratch(to.patterns, n*e.stride)
		to.source.Take(e.scaling, x)
		defer to.source.Release()
		var finite bool
		if to.clamped, finite = e.encodeRows(to.patterns, x, &to.source, 0, n, func(i int) int { return first + i }); finite {
			return nil
		}
	}
	return e.encodeInto(ctx, to, x, n, model.From(first))
}

func (e *encoder) encodeInto(ctx context.Context, batch *encoded, x nets.Matrix, n int, rowAt func(int) int) error {
	batch.patterns = parallel.Scratch(batch.patterns, n*e.stride)
	var outside, notFinite atomic.Int64
	if err := parallel.For(ctx, n, x.Cols, func(from, to int) {
		rows := scaling.NewRows(e.scaling, x)
		clamped, finite := e.encodeRows(batch.patterns, x, &rows, from, to, rowAt)
		outside.Add(int64(clamped))
		if !finite {
			notFinite.Add(1)
		}
	}); err != nil {
		return err
	}
	for i := 0; notFinite.Load() > 0; i++ {
		for j, v := range x.Row(rowAt(i)) {
			if !scaling.Finite(v) {
				return scaling.NotFinite(rowAt(i), j, v)
			}
		}
	}
	batch.clamped = int(outside.Load())
	return nil
}

func (e *encoder) encodeRows(patterns []int32, x nets.Matrix, rows *scaling.Rows, from, to int, rowAt func(int) int) (clamped int, finite bool) {
	for i, nextRun := from, from; i < to; i++ {
		if run := e.runs.rows; i == nextRun && run > 0 && i+run <= to {
			nextRun += run
			if e.encodeRun(patterns, x, i, rowAt) {
				i += run - 1
				continue
			}
		}
		row, offsets := rows.At(rowAt(i))
		count, finite := e.encodeRow(patterns[i*e.stride:], row, offsets)
		if !finite {
			return clamped, false
		}
		clamped += count
	}
	return clamped, true
}

func (e *encoder) encodeRow(pattern []int32, row []float32, offsets []float64) (clamped int, finite bool) {
	pattern, offsets, steps := pattern[:len(row)], offsets[:len(row)], e.steps[:len(row)]
	gain, grid := e.scaling.Gain(row), e.grid
	done := len(row) &^ 3
	if done > 0 && !simd.ToGrid(pattern[:done], row, offsets, steps, gain, grid) {
		done = 0
	}
	for j := done; j < len(row); j++ {
		v := row[j]
		// The conversion forbids fusing, so that every processor rounds alike.
		switch t := float64((float64(v)-offsets[j])*steps[j]*gain) + 0.5; {
		case t >= 0 && t < grid+1:
			pattern[j] = int32(t)
		case !scaling.Finite(v):
			return clamped, false
		default:
			pattern[j] = int32(max(0, min(grid, t)))
			clamped++
		}
	}
	return clamped, true
}
