package vulkan

import (
	"cmp"

	"github.com/vkann/vkann/internal/kernel"
)

// matrices is a batch of matrices on the device.
type matrices struct {
	scratch
	kernel.View
}

func (m matrices) transposed() matrices { return matrices{m.scratch, m.Transposed()} }

// aligned reports whether each row of every matrix of a batch starts on a quad.
func (m matrices) aligned(batch int) bool {
	return m.Offset%4 == 0 && m.Row%4 == 0 && (batch == 1 || m.Batch%4 == 0)
}

// loads says how an operand with k along its rows is read: along those or down its columns, and whether in whole quads.
func (m matrices) loads(batch int) (alongK, wide bool) {
	if m.Col == 1 {
		return true, m.aligned(batch)
	}
	return false, m.transposed().aligned(batch)
}

// epilogue is the last step, from a product's sums to its results, numbered as in glsl/gemm.glsl.
type epilogue int

const (
	plainSum epilogue = iota
	addBias
	timesSlope
	accumulate
)

// product is c = a·b, where a is m×k and b is k×n.
type product struct {
	batch, m, n, k int
	a, b, extra, c matrices
	onesRow        bool // a's last row is all ones, and is not stored
	keepsSplits    bool // each split's result stays in a matrix of its own
	epilogue       epilogue
	activation     kernel.Activation
}

// extraBuffer fills the binding where the epilogue reads none.
func (p product) extraBuffer() scratch { return cmp.Or(p.extra.scratch, p.b.scratch) }

func (p product) constants() gemmConstants {
	return gemmConstants{activation: p.activation, epilogue: p.epilogue}
}

func (p product) push(plan gemmPlan) gemmPush {
	return gemmPush{
		m: p.m, n: p.n, k: p.k, storedRows: p.m - oneIf(p.onesRow), depth: plan.depth, splits: plan.splits, batches: p.batch,
		a: p.a.View, b: p.b.View, extra: p.extra.View, c: p.c.View,
	}
}

// multiply records a product. If k is cut, the splits' sums go through partials.
func (s *stream) multiply(p product, partials *scratch) {
	s.multiplyBy(p, s.checkedPlan(p, func(g gemmShape) gemmPlan { return g.plan(p, s.shape.fullGroups) }), partials)
}

func (s *stream) multiplyBy(p product, plan gemmPlan, partials *scratch) {
	if plan.splits == 1 || p.keepsSplits {
		s.multiplySplits(p, plan)
		return
	}
	s.reserve(partials, plan.splits*p.batch*p.m*p.n)
	first := p
	first.c, first.epilogue, first.activation = matrices{*partials, kernel.Dense(p.m, p.n, false)}, plainSum, kernel.Identity
	s.multiplySplits(first, plan)
	gemmSum.on(s, p.constants()).items(p.batch*p.m*p.n, 4*plan.splits, p.push(plan), *partials, p.b.scratch, p.extraBuffer(), p.c.scratch)
}

// multiplySplits leaves each split's result in a matrix of its own: c has a batch of batch·splits.
func (s *stream) multiplySplits(p product, plan gemmPlan) {
	plan.tile.build(s, p).groups(plan.splits*plan.tile.count(p), plan.tile.rows*plan.tile.cols*(plan.depth+tileOverhead)/4,
		p.push(plan), p.a.scratch, p.b.scratch, p.extraBuffer(), p.c.scratch)
}
