package vulkan

import "github.com/vkann/vkann/internal/kernel"

// batched trains nets of any size by matrix products. A run is a batch, or a slice of one whose gradient is added to the others'.
// Every layer's gradient cuts a run's rows into the same splits, and the optimizer's step adds those up.
type batched struct {
	*trainer
	splits int
}

// planSplits takes the splits that suit the largest layer, as far as they fit a buffer.
func (t *batched) planSplits() {
	largest := product{batch: t.netGroups[0].nets, k: min(t.slots(), t.training.Batch)}
	for i := range t.Count() {
		if (t.Sizes[i]+1)*t.Sizes[i+1] > largest.m*largest.n {
			largest.m, largest.n = t.Sizes[i]+1, t.Sizes[i+1]
		}
	}
	t.splits = max(1, min(t.shape.gemm.plan(largest, t.shape.fullGroups).splits, t.blockValues/(largest.batch*t.splitStride())))
	t.sliceRows = min(t.sliceRows, t.splits*maxDepth)
}

func (t *batched) splitStride() int { return kernel.Stride(t.Parameters()) }

func (*batched) planes() int { return 3 }

// batchAt gives the bounds of the batch that a place in the epoch is in.
func (t *batched) batchAt(place int) (start, end int) {
	start = place - place%t.training.Batch
	return start, min(t.training.Rows, start+t.training.Batch)
}

func (t *batched) maxRows(place int) int {
	if place < 0 {
		return t.slots()
	}
	_, end := t.batchAt(place)
	return min(t.slots(), end-place)
}

func (t *batched) slots() int { return min(t.sliceRows, max(t.training.Batch, 1024)) }

// learn gathers even batches that are in order, so that every whole one has the same commands.
func (t *batched) learn(s *stream, epochs int) {
	rows, batch := t.training.Rows, t.training.Batch
	gathered := t.order.total > 0 || batch < rows
	t.repeat(s, epochs, func() {
		t.repeat(s, rows/batch, func() { t.learnRows(s, 0, batch, gathered) })
		t.learnRows(s, rows-rows%batch, rows, gathered)
	})
}

func (t *batched) present(s *stream, group int, r run) {
	start, end := t.batchAt(r.place)
	t.pass(s, group, r, 1/float64(end-start), r.place > start)
	if r.learn && r.place+r.rows == end {
		t.update(s, group, t.gradients[group], t.splits)
	}
}

// pass takes a run through a group of nets and, if it is to be learned, back. Its gradient, times scale, replaces the last or adds to it.
func (t *batched) pass(s *stream, group int, r run, scale float64, add bool) {
	g, stride := t.netGroups[group], t.ExampleStride()
	values := t.forward(s, g, matrices{r.examples, kernel.View{Offset: r.first * stride, Row: stride, Col: 1}}, r.rows)
	delta := values[t.Count()]
	mlpLoss.on(s, outputConstants{outputLayer(t.Layers)}).items(g.nets*r.rows, 16*t.Outputs(), mlpLossPush{
		nets: g.nets, rows: r.rows, outputs: t.Outputs(),
		firstClass: r.first*stride + t.Features(), stride: stride, slots: t.slots(), scale: scale,
	}, r.examples, delta.scratch, t.losses[group])
	if !r.learn {
		return
	}
	s.reserve(&t.gradients[group], g.nets*t.splits*t.splitStride())
	for i := t.Count() - 1; i >= 0; i-- {
		inputs, outputs := t.Sizes[i], t.Sizes[i+1]
		gradient := product{
			batch: g.nets, m: inputs + 1, n: outputs, k: r.rows, a: values[i].transposed(), onesRow: true, b: delta, keepsSplits: true,
			c: matrices{t.gradients[group], kernel.View{Offset: t.Offset(i), Row: outputs, Col: 1, Batch: t.splitStride()}},
		}
		if add {
			gradient.epilogue = accumulate
		}
		if i > 0 {
			before := t.layerValues(s, &t.deltas[i%2], g, i-1, r.rows)
			s.multiply(product{
				batch: g.nets, m: r.rows, n: inputs, k: outputs, a: delta, b: t.weights(g, i).transposed(),
				extra: values[i], c: before, epilogue: timesSlope, activation: t.Activation,
			}, &t.partials)
			delta = before
		}
		s.multiplyBy(gradient, s.checkedPlan(gradient, func(g gemmShape) gemmPlan { return g.planSplits(gradient, t.shape.fullGroups, t.splits) }), nil)
	}
}

func (t *batched) update(s *stream, group int, gradients scratch, splits int) {
	g := t.netGroups[group]
	mlpUpdate.on(s, mlpUpdateConstants{optimizer: t.training.Optimizer, splits: splits}).items(g.nets*t.Parameters(), 28+4*splits, mlpUpdatePush{
		parameters: t.Parameters(), nets: g.nets, netStride: t.netStride, splitStride: t.splitStride(), rate: t.training.Rate, momentum: t.training.Momentum,
	}, t.decays, gradients, t.cursor, g.state)
}
