package art

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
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
	scaling  *nets.Scaling
	grid     float64
	steps    []float64 // for one unit of each feature
	stride   int
	runs     runs
	patterns []int32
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
	if len(e.patterns) < n*e.stride {
		e.patterns = make([]int32, n*e.stride)
	}
	var outside, notFinite atomic.Int64
	if err := parallel.For(ctx, n, x.Cols, func(from, to int) {
		count, rows := 0, scaling.NewRows(e.scaling, x)
		for i, nextRun := from, from; i < to; i++ {
			if run := e.runs.rows; i == nextRun && run > 0 && i+run <= to {
				nextRun += run
				if e.encodeRun(x, i, rowAt) {
					i += run - 1
					continue
				}
			}
			row, offsets := rows.At(rowAt(i))
			clamped, finite := e.encodeRow(e.patterns[i*e.stride:], row, offsets)
			count += clamped
			if !finite {
				notFinite.Add(1)
			}
		}
		outside.Add(int64(count))
	}); err != nil {
		return nil, 0, err
	}
	for i := 0; notFinite.Load() > 0; i++ {
		for j, v := range x.Row(rowAt(i)) {
			if !scaling.Finite(v) {
				return nil, 0, scaling.NotFinite(rowAt(i), j, v)
			}
		}
	}
	return e.patterns[:n*e.stride], int(outside.Load()), nil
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
