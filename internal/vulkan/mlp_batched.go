package vulkan

import "github.com/vkann/vkann/internal/kernel"

// batched trains nets of any size by matrix products. A run is a batch, or a slice of one whose gradient is added to the others'.
type batched struct{ *trainer }

// batchAt gives the bounds of the batch that a place in the epoch is in.
func (t *trainer) batchAt(place int) (start, end int) {
	start = place - place%t.training.Batch
	return start, min(t.training.Rows, start+t.training.Batch)
}

func (t batched) maxRows(place int) int {
	if place < 0 {
		return t.slots()
	}
	_, end := t.batchAt(place)
	return min(t.slots(), end-place)
}

func (t batched) slots() int { return min(t.sliceRows, max(t.training.Batch, 1024)) }

func (t batched) present(s *stream, group int, r run) {
	g, stride := t.netGroups[group], t.ExampleStride()
	start, end := t.batchAt(r.place)
	values := t.forward(s, g, matrices{r.examples, kernel.View{Offset: r.first * stride, Row: stride, Col: 1}}, r.rows)
	delta := values[t.Count()]
	mlpLoss.on(s, outputConstants{squared: t.Squared}).items(g.nets*r.rows, 16*t.Outputs(), mlpLossPush{
		nets: g.nets, rows: r.rows, outputs: t.Outputs(),
		firstClass: r.first*stride + t.Features(), stride: stride, slots: t.slots(), scale: 1 / float64(end-start),
	}, r.examples, delta.scratch, t.losses[group])
	if !r.learn {
		return
	}
	for i := t.Count() - 1; i >= 0; i-- {
		inputs, outputs := t.Sizes[i], t.Sizes[i+1]
		gradient := product{batch: g.nets, m: inputs + 1, n: outputs, k: r.rows, a: values[i].transposed(), onesRow: true, b: delta, c: t.weights(g, gradientPlane, i)}
		if r.place > start {
			gradient.epilogue = accumulate
		}
		if i > 0 {
			before := t.layerValues(s, &t.deltas[i%2], g, i-1, r.rows)
			s.multiply(product{
				batch: g.nets, m: r.rows, n: inputs, k: outputs, a: delta, b: t.weights(g, 0, i).transposed(),
				extra: values[i], c: before, epilogue: timesSlope, activation: t.Activation,
			}, &t.partials)
			delta = before
		}
		s.multiply(gradient, &t.partials)
	}
	if r.place+r.rows == end {
		mlpUpdate.on(s, mlpUpdateConstants{optimizer: t.training.Optimizer}).items(g.nets*t.Parameters(), 32,
			mlpUpdatePush{parameters: t.Parameters(), nets: g.nets, rate: t.training.RateAt(r.step), momentum: t.training.Momentum}, t.decays, g.state)
	}
}
