package vulkan

import "github.com/vkann/vkann/internal/kernel"

// batched trains nets of any size by matrix products. A run is a batch, or a slice of one whose gradient is added to the others'.
type batched struct{ *trainer }

// batchAt gives the bounds of the batch that a place in the epoch is in.
func (t *trainer) batchAt(place int) (start, end int) {
	start = place - place%t.training.Batch
	return start, min(t.training.Rows, start+t.training.Batch)
}

func (t batched) longest(place int) int {
	if place < 0 {
		return t.slots()
	}
	_, end := t.batchAt(place)
	return min(t.slots(), end-place)
}

func (t batched) slots() int { return min(t.sliceRows, max(t.training.Batch, 1024)) }

func (t batched) present(s *stream, herd int, r run) {
	h, stride := t.herds[herd], t.ExampleStride()
	start, end := t.batchAt(r.place)
	values := t.forward(s, h, matrices{r.examples, kernel.View{Offset: r.first * stride, Row: stride, Col: 1}}, r.rows)
	delta := values[t.Count()]
	s.items(s.plain("mlp_judge", flag(t.Squared)), h.nets*r.rows, 16*t.Outputs(),
		[]int{h.nets, r.rows, t.Outputs(), r.first*stride + t.Features(), stride, t.slots(), bits(1 / float64(end-start))},
		r.examples, delta.scratch, t.losses[herd])
	if !r.learn {
		return
	}
	for i := t.Count() - 1; i >= 0; i-- {
		inputs, outputs := t.Sizes[i], t.Sizes[i+1]
		gradient := product{batch: h.nets, m: inputs + 1, n: outputs, k: r.rows, a: values[i].transposed(), onesRow: true, b: delta, c: t.weights(h, gradientPlane, i)}
		if r.place > start {
			gradient.ending = added
		}
		if i > 0 {
			before := t.sheet(s, &t.deltas[i%2], h, i-1, r.rows)
			s.multiply(product{
				batch: h.nets, m: r.rows, n: inputs, k: outputs, a: delta, b: t.weights(h, 0, i).transposed(),
				extra: values[i], c: before, ending: backward, activation: t.Activation,
			}, &t.partials)
			delta = before
		}
		s.multiply(gradient, &t.partials)
	}
	if r.place+r.rows == end {
		s.items(s.plain("mlp_update", int(t.training.Optimizer)), h.nets*t.Parameters(), 32,
			[]int{t.Parameters(), h.nets, bits(t.training.RateAt(r.step)), bits(t.training.Momentum)}, t.decays, h.state)
	}
}
