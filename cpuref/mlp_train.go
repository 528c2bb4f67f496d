package cpuref

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

type trainer struct {
	kernel.MLPTraining
	examples   []float32
	nets, a, b []net
	kept       []float32
	steps      int
}

func (backend) NewMLPTrainer(t kernel.MLPTraining, examples kernel.Input[float32], s kernel.MLPState) (kernel.MLPTrainer, error) {
	return newTrainer(t, examples.All(t.ExampleStride()), s), nil
}

func (backend) NewMLPStepper(t kernel.MLPTraining, s kernel.MLPState) (kernel.MLPStepper, error) {
	return newTrainer(t, nil, s), nil
}

func newTrainer(t kernel.MLPTraining, examples []float32, s kernel.MLPState) *trainer {
	return &trainer{t, examples, split(t.Layers, s.Weights), split(t.Layers, s.A), split(t.Layers, s.B), make([]float32, len(s.Weights)), s.Steps}
}

func (t *trainer) Learn(ctx context.Context, epochs int, order []int32, losses []float64) error {
	clear(losses)
	decays, gradient := widen(t.Decays()), make([]float64, t.Parameters())
	for epoch := range epochs {
		for first := 0; first < t.Rows; first, t.steps = first+t.Batch, t.steps+1 {
			count := min(t.Batch, t.Rows-first)
			for k, n := range t.nets {
				clear(gradient)
				for i := first; i < first+count; i++ {
					if err := ctx.Err(); err != nil {
						return err
					}
					row := i
					if order != nil {
						row = int(order[epoch*t.Rows+i])
					}
					losses[k] += n.present(t.examples[row*t.ExampleStride():], gradient) / float64(epochs*t.Rows)
				}
				t.move(k, gradient, count, decays)
			}
		}
	}
	return nil
}

// move updates one net's weights from its gradient, which is a sum over the given number of rows.
func (t *trainer) move(net int, gradient []float64, rows int, decays []float64) {
	rate := t.RateAt(t.steps)
	for p, sum := range gradient {
		w, a, b := &t.nets[net].weights[p], &t.a[net].weights[p], &t.b[net].weights[p]
		*w -= t.step(sum/float64(rows)+decays[p]**w, rate, a, b)
		*w, *a, *b = float64(float32(*w)), float64(float32(*a)), float64(float32(*b)) // all that a model keeps
	}
}

func (t *trainer) AddGradient(ctx context.Context, examples []float32, gradient, losses []float64) error {
	for first := 0; first < len(examples) && ctx.Err() == nil; first += t.ExampleStride() {
		for k, n := range t.nets {
			losses[k] += n.present(examples[first:], gradient[k*t.Parameters():][:t.Parameters()])
		}
	}
	return ctx.Err()
}

func (t *trainer) Step(ctx context.Context, gradient []float32) error {
	for k := range t.nets {
		t.move(k, widen(gradient[k*t.Parameters():][:t.Parameters()]), 1, widen(t.Decays()))
	}
	t.steps++
	return ctx.Err()
}

func (t *trainer) step(g, rate float64, a, b *float64) float64 {
	switch t.Optimizer {
	case kernel.Adam:
		*a, *b = 0.9**a+0.1*g, 0.999**b+0.001*g*g
		return rate * *a / (math.Sqrt(*b) + 1e-8)
	case kernel.RPROP:
		sign := float64(cmp.Compare(g, 0))
		if sign**a > 0 {
			*b *= 1.2
		} else if sign**a < 0 {
			*b, sign = *b/2, 0
		}
		*a, *b = sign, max(1e-6, min(50, *b))
		return *b * sign
	}
	if t.Momentum == 0 {
		return rate * g
	}
	*a = t.Momentum**a + g
	if t.Optimizer == kernel.Nesterov {
		return rate * (t.Momentum**a + g)
	}
	return rate * *a
}

func (t *trainer) Measure(ctx context.Context, first, count int, losses []float64) error {
	clear(losses)
	for row := first; row < first+count && ctx.Err() == nil; row++ {
		for k, n := range t.nets {
			losses[k] += n.present(t.examples[row*t.ExampleStride():], nil) / float64(count)
		}
	}
	return ctx.Err()
}

func (t *trainer) Keep(_ context.Context, chosen []bool) error {
	for k, n := range t.nets {
		if chosen[k] {
			copy(t.kept[k*len(n.weights):], narrow(n.weights))
		}
	}
	return nil
}

func (t *trainer) Kept() ([]float32, error) { return slices.Clone(t.kept), nil }

func (t *trainer) State() (kernel.MLPState, error) {
	join := func(nets []net) (all []float32) {
		for _, n := range nets {
			all = append(all, narrow(n.weights)...)
		}
		return all
	}
	return kernel.MLPState{Weights: join(t.nets), A: join(t.a), B: join(t.b), Steps: t.steps}, nil
}

func (*trainer) Close() {}
