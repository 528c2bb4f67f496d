package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// A worker's block of the result, and its share of the two operands, fit the second-level cache.
const blockRows, blockCols = 96, 512

func (host backend) Multiply(ctx context.Context, p kernel.Product, a, b, bias, c []float32) error {
	defer host.clock.Computing()()
	aView, bView, cView := p.Views()
	runs, size := ceilDiv(p.N, panelWidth), packedSize(p.K+1, p.N)
	all := make([]float32, p.Batch*size) // each B, with its bias as one more row
	if err := parallel.For(ctx, p.Batch*runs, p.K*panelWidth, func(from, to int) {
		for i := from; i < to; i++ {
			batch, col := i/runs, i%runs*panelWidth
			right, cols := packed(all[batch*size:], p.K+1), min(panelWidth, p.N-col)
			right.from(0, col).fill(viewed(b, bView, batch, 0, col), p.K, cols)
			if bias != nil {
				copy(right.from(p.K, col).values[:cols], bias[batch*p.N+col:])
			}
		}
	}); err != nil {
		return err
	}

	tall, wide := min(p.M, blockRows), min(p.N, blockCols)
	down, across := ceilDiv(p.M, tall), ceilDiv(p.N, wide)
	type scratch struct{ left, sums panels }
	return parallel.With(ctx, p.Batch*down*across, tall*wide*p.K/16, func() scratch {
		if p.TransposeA {
			return scratch{newRowMajor(min(p.K, maxDepth), tall), newRowMajor(tall, wide)}
		}
		return scratch{newRowMajor(tall, min(p.K, maxDepth)), newRowMajor(tall, wide)}
	}, func(r scratch, block int) {
		batch, row, col := block/down/across, block%down*tall, block/down%across*wide
		m, n, right := min(tall, p.M-row), min(wide, p.N-col), packed(all[batch*size:], p.K+1).from(0, col)
		for first, start := 0, right.repeated(p.K); first < p.K; first, start = first+maxDepth, r.sums {
			k := min(maxDepth, p.K-first)
			multiply(r.sums, start, copied(r.left, viewed(a, aView, batch, row, first), m, k, p.TransposeA), right.from(first, 0), m, n, k)
		}
		activate(p.Activation, r.sums.head(m))
		for i := range m {
			copy(c[cView.At(batch, row+i, col):][:n], r.sums.values[i*r.sums.row:])
		}
	})
}

// copied copies a block of a matrix to a buffer, without transposing it. In place, rows that are a power of two apart would compete
// for the same cache lines.
func copied(to panels, from operand, rows, cols int, transposed bool) operand {
	if transposed {
		return copied(to, from.transposed(), cols, rows, false).transposed()
	}
	for i := range rows {
		copy(to.values[i*to.row:][:cols], from.values[i*from.row:])
	}
	return to.operand()
}
