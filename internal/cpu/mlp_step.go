package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// stepper is a matrixTrainer that receives its examples with each call, for data that is not in memory.
type stepper struct {
	*matrixTrainer
	packed []float32 // one net's gradient
}

func (b backend) NewMLPStepper(training kernel.MLPTraining, state kernel.MLPState) (kernel.MLPStepper, error) {
	t := b.newMatrixTrainer(training, state, training.Batch)
	return stepper{t, make([]float32, t.layout.size())}, nil
}

func (t stepper) AddGradient(ctx context.Context, examples []float32, gradient, losses []float64) error {
	defer t.clock.Computing()()
	rows := len(examples) / t.ExampleStride()
	t.examples = kernel.OnHost(examples)
	return t.eachNet(ctx, rows, func(net int, inner loop) {
		sums := t.sums.Get().(*batchSums)
		defer t.sums.Put(sums)
		losses[net] += t.backward(ctx, inner, t.nets[net], sums, nil, 0, rows, 1)
		for _, other := range sums.gradients[1:t.parts(rows)] {
			simd.Add(sums.gradients[0], other)
		}
		totals := gradient[net*t.Parameters():]
		t.layout.eachRun(sums.gradients[0], func(first int, run []float32) {
			for i, v := range run {
				totals[first+i] += float64(v)
			}
		})
	})
}

func (t stepper) Step(ctx context.Context, gradient []float32) error {
	defer t.clock.Computing()()
	for k, net := range t.nets {
		own := gradient[k*t.Parameters():]
		t.layout.eachRun(t.packed, func(first int, run []float32) { copy(run, own[first:]) })
		net.step(&t.MLPTraining, 0, t.packed, t.decays, float32(t.RateAt(t.steps)))
	}
	t.steps++
	return ctx.Err()
}
