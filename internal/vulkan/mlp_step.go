package vulkan

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
)

// stepper is the batched scheme with the host between the gradient and the step.
type stepper struct {
	batched
	total scratch // a group's gradient in one split
	// onHost has every net's gradient, a split's stride apart.
	onHost []float32
}

func (b *backend) NewMLPStepper(training kernel.MLPTraining, state kernel.MLPState) (kernel.MLPStepper, error) {
	training.Rows = training.Batch
	t := &stepper{batched: batched{trainer: &trainer{layered: layered{backend: b, Layers: training.Layers}, training: training, steps: state.Steps}}}
	t.scheme, t.onHost = &t.batched, make([]float32, training.Nets*t.splitStride())
	s := t.open(state, t.variant())
	t.sliceRows = min(t.sliceRows, training.Batch, max(1, t.blockValues/t.ExampleStride()))
	t.planSplits()
	return finishSetup[kernel.MLPStepper](s, t)
}

func (t *stepper) partOf(g netGroup) []float32 {
	return t.onHost[g.first*t.splitStride():][:g.nets*t.splitStride()]
}

func (t *stepper) AddGradient(ctx context.Context, examples []float32, gradient, losses []float64) error {
	s, stride, size := t.begin(ctx, 1), t.ExampleStride(), t.Parameters()
	for first := 0; first < len(examples)/stride && s.err == nil; first += t.slots() {
		rows := min(t.slots(), len(examples)/stride-first)
		s.upload(&t.staged, raw(examples[first*stride:][:rows*stride]))
		for group := range t.netGroups {
			t.pass(s, group, run{examples: t.staged, rows: rows, learn: true}, 1, first > 0)
		}
	}
	for group, g := range t.netGroups {
		s.read(t.addSplits(s, group), raw(t.partOf(g)))
	}
	t.takeMeans(s, trainingLoss, 1)
	found, err := t.end(s, 1)
	if err != nil {
		return err
	}
	for net, loss := range found[0].Training {
		losses[net] += loss
		for p, v := range t.onHost[net*t.splitStride():][:size] {
			gradient[net*size+p] += float64(v)
		}
	}
	return nil
}

// addSplits multiplies the splits by a row of ones, so that only their sum crosses the bus.
func (t *stepper) addSplits(s *stream, group int) scratch {
	if t.splits == 1 {
		return t.gradients[group]
	}
	nets, stride := t.netGroups[group].nets, t.splitStride()
	splits := matrices{t.gradients[group], kernel.View{Row: stride, Col: 1, Batch: t.splits * stride}}
	s.reserve(&t.total, nets*stride)
	s.multiply(product{
		batch: nets, m: 1, n: t.Parameters(), k: t.splits, a: splits.transposed(), onesRow: true, b: splits,
		c: matrices{t.total, kernel.View{Row: stride, Col: 1, Batch: stride}},
	}, &t.partials)
	return t.total
}

func (t *stepper) Step(ctx context.Context, gradient []float32) error {
	s, size := t.begin(ctx, 1), t.Parameters()
	for net := range t.training.Nets {
		copy(t.onHost[net*t.splitStride():], gradient[net*size:][:size])
	}
	t.advance(s, mlpAdvancePush{steps: 1})
	for group, g := range t.netGroups {
		s.upload(&t.total, raw(t.partOf(g)))
		t.update(s, group, t.total, 1)
	}
	t.steps++
	return s.finish()
}

func (t *stepper) Close() {
	t.trainer.Close()
	closeAll(t.total)
}
