package som

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/parallel"
	"github.com/vkann/vkann/internal/scaling"
	"github.com/vkann/vkann/nets"
)

// patterns are scaled rows or units, padded as kernels take them.
type patterns struct {
	values                 []float32
	rows, features, stride int
}

func newPatterns(rows, features int) patterns {
	stride := kernel.Stride(features)
	return patterns{make([]float32, rows*stride), rows, features, stride}
}

func (p patterns) row(i int) []float32 { return p.values[i*p.stride:][:p.stride] }

// head returns the first rows.
func (p patterns) head(rows int) patterns {
	return patterns{p.values[:rows*p.stride], rows, p.features, p.stride}
}

// unpadded copies the rows into a matrix.
func (p patterns) unpadded() nets.Matrix {
	m := nets.Matrix{Rows: p.rows, Cols: p.features, Values: make([]float32, p.rows*p.features)}
	for i := range p.rows {
		copy(m.Row(i), p.row(i))
	}
	return m
}

// pick chooses n distinct rows at random.
func (p patterns) pick(n int, seed uint64) []int {
	rows := model.Sequence(p.rows)
	model.Shuffle(rows, seed, -1)
	return rows[:n]
}

// scale fills p from the rows of x that start at first.
func (p patterns) scale(ctx context.Context, s *scaling.Scaling, x nets.Matrix, first int) error {
	// scaleRow returns the first feature that is out of bounds, or −1.
	scaleRow := func(i int) int {
		row, scaled := x.Row(first+i), p.row(i)
		gain := s.Gain(row)
		for j, v := range row {
			wide := (float64(v) - s.Offset[j]) / s.Span[j] * gain
			if scaled[j] = float32(wide); !(math.Abs(wide) <= kernel.MaxSOMValue) {
				return j
			}
		}
		return -1
	}
	var broken atomic.Bool
	err := parallel.For(ctx, p.rows, 4*p.features, func(from, to int) {
		for i := from; i < to; i++ {
			if scaleRow(i) >= 0 {
				broken.Store(true)
			}
		}
	})
	for i := 0; broken.Load(); i++ {
		if j := scaleRow(i); j >= 0 {
			return fmt.Errorf("row %d, feature %d is %v: values must be finite, and within ±%g once scaled",
				first+i+1, j+1, x.Row(first + i)[j], kernel.MaxSOMValue)
		}
	}
	return err
}
