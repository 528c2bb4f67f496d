package model

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// scaleInRuns takes many narrow rows, from first on, as a few long ones, which gives the same values for a fraction of the calls.
// It writes the padding too. It is false where that does not pay or a row needs more: its own gain or offsets, a gap, or an error.
func (p Patterns) scaleInRuns(ctx context.Context, s *nets.Scaling, x nets.Matrix, first int) bool {
	const runRows, mostFeatures = 64, 16
	if p.Features > mostFeatures || p.Rows < 16*runRows || s.Method == nets.Unit || s.Precise != nil || x.Gaps {
		return false
	}
	offsets, spans := make([]float64, p.Stride), slices.Repeat([]float64{1}, p.Stride)
	copy(offsets, s.Offset)
	copy(spans, s.Span)
	offsets, spans = slices.Repeat(offsets, runRows), slices.Repeat(spans, runRows)
	var failed atomic.Bool
	err := parallel.With(ctx, (p.Rows+runRows-1)/runRows, 2*len(offsets), func() []float32 { return make([]float32, len(offsets)) }, func(raw []float32, run int) {
		rows := min(runRows, p.Rows-run*runRows)
		for i := range rows {
			copy(raw[i*p.Stride:], x.Row(first+run*runRows+i))
		}
		if !simd.Scale(p.Values[run*len(raw):][:rows*p.Stride], raw, offsets, spans, 1, kernel.MaxValue) {
			failed.Store(true)
		}
	})
	return err == nil && !failed.Load()
}
