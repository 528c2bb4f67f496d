package vulkan

import (
	"context"
	"fmt"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/conformance"
)

// checkedPlan plans a product with the tiles that pass their checks. Each is a fast path while there is another.
func (s *stream) checkedPlan(p product, plan func(gemmShape) gemmPlan) gemmPlan {
	for g := s.shape.gemm; ; {
		chosen := plan(g)
		v := productVariant(p, chosen)
		if len(g.tiles) > 1 {
			v.fastPath = "the product's tile of " + chosen.tile.String()
		}
		if s.passes(v) {
			return chosen
		}
		g.tiles = slices.DeleteFunc(slices.Clone(g.tiles), func(t gemmTile) bool { return t.String() == chosen.tile.String() })
	}
}

// productVariant runs the very pipelines of a product, on four tiles. Much of what specialises them is hidden from the contract, so
// this back end lays out the case itself.
func productVariant(p product, plan gemmPlan) variant {
	tile := plan.tile
	small := conformance.SmallProduct{
		M: tile.rows + 5, N: tile.cols + 4 + p.n%4, K: 2*tile.steps + 7, OnesRow: p.onesRow, Activation: p.activation,
		Epilogue: [...]conformance.Epilogue{plainSum: conformance.PlainSum, addBias: conformance.AddTo, timesSlope: conformance.TimesSlope, accumulate: conformance.AddTo}[p.epilogue],
	}
	small.A, small.B = p.a.alike(p.batch, small.M, small.K), p.b.alike(p.batch, small.K, small.N)
	small.C = kernel.View{Offset: oneIf(!p.c.aligned(p.batch) || !p.extra.aligned(p.batch)), Row: kernel.Stride(small.N), Col: 1}
	summed := plan.splits > 1 && !p.keepsSplits
	run := func(ctx context.Context, on kernel.Backend, a, b, c []float32) error {
		var partials scratch
		q := product{batch: 1, m: small.M, n: small.N, k: small.K, onesRow: p.onesRow, epilogue: p.epilogue, activation: p.activation}
		q.a.View, q.b.View, q.extra.View, q.c.View = small.A, small.B, small.C, small.C
		defer func() { closeAll(q.a.scratch, q.b.scratch, q.extra.scratch, q.c.scratch, partials) }()
		s, splits := on.(*backend).newStream(ctx, new(pacer)), 1+oneIf(summed)
		s.upload(&q.a.scratch, raw(a))
		s.upload(&q.b.scratch, raw(b))
		s.upload(&q.extra.scratch, raw(c))
		s.upload(&q.c.scratch, raw(c))
		s.multiplyBy(q, gemmPlan{tile, splits, 4 * ceilDiv(q.k, 4*splits)}, &partials)
		s.read(q.c.scratch, raw(c))
		return s.finish()
	}
	return variant{kernel: "product", small: small.Case(run), choice: fmt.Sprintf("epilogue %d, tile %v, summed %t", p.epilogue, tile, summed)}
}

// alike is a view of other sizes that is loaded in the same way.
func (m matrices) alike(batch, rows, cols int) kernel.View {
	if m.Col != 1 {
		return kernel.View{Offset: oneIf(!m.transposed().aligned(batch)), Row: 1, Col: kernel.Stride(rows)}
	}
	return kernel.View{Offset: oneIf(!m.aligned(batch)), Row: kernel.Stride(cols), Col: 1}
}
