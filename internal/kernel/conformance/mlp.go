package conformance

import (
	"errors"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

func layers(activation kernel.Activation, squared bool, sizes ...int) kernel.Layers {
	return kernel.Layers{Sizes: sizes, Activation: activation, Squared: squared}
}

func linear(activation kernel.Activation, sizes ...int) kernel.Layers {
	return kernel.Layers{Sizes: sizes, Activation: activation, Linear: true}
}

type training = kernel.MLPTraining

func mlpCases() (cases []Case) {
	for _, c := range []struct {
		name string
		training
	}{
		{"the paper's", training{Layers: layers(kernel.Sigmoid, true, 33, 17, 10), Nets: 1, Rows: 700, Batch: 700, Rate: 2}},
		{"one row", training{Layers: layers(kernel.Tanh, true, 1, 1, 1), Nets: 1, Rows: 1, Batch: 1, Rate: 0.5}},
		{"no hidden layer, momentum", training{Layers: layers(kernel.ReLU, false, 5, 3), Nets: 2, Rows: 50, Batch: 7, Rate: 0.1, Momentum: 0.9, L2: 0.1}},
		{"Nesterov", training{Layers: layers(kernel.Tanh, false, 5, 4, 3), Nets: 2, Rows: 50, Batch: 7, Optimizer: kernel.Nesterov, Rate: 0.1, Momentum: 0.8, L2: 0.1}},
		{"deep, Adam", training{Layers: layers(kernel.ReLU, false, 6, 20, 35, 9, 4), Nets: 3, Rows: 90, Batch: 32, Optimizer: kernel.Adam, Rate: 0.003, L2: 0.01}},
		{"RPROP", training{Layers: layers(kernel.Tanh, false, 4, 9, 2), Nets: 2, Rows: 60, Batch: 60, Optimizer: kernel.RPROP, Rate: 0.05}},
		{"one target", training{Layers: linear(kernel.ReLU, 6, 20, 1), Nets: 1, Rows: 230, Batch: 200, Optimizer: kernel.Adam, Rate: 0.003}},
		{"many targets", training{Layers: linear(kernel.Tanh, 33, 9, 17), Nets: 3, Rows: 50, Batch: 7, Rate: 0.02}},
		{"a batch in parts", training{Layers: layers(kernel.Tanh, false, 130, 70, 3), Nets: 1, Rows: 900, Batch: 601, Rate: 0.3}},
	} {
		c.Scheme = kernel.Batched
		cases = append(cases, Case{"mlp/train/" + c.name, func(t trial) error { return t.train(c.training) }},
			Case{"mlp/in parts/" + c.name, func(t trial) error { return t.stepInParts(c.training) }},
			Case{"mlp/predict/" + c.name, func(t trial) error { return t.predict(c.Layers, c.Nets, c.Rows) }})
	}
	most := layers(kernel.ReLU, false, 2, 2, kernel.MaxClasses)
	return append(cases, Case{"mlp/predict/most classes", func(t trial) error { return t.predict(most, 2, 3) }})
}

func smallNetCases() (cases []Case) {
	for name, c := range map[string]training{
		"XOR's shape, row by row": {Layers: layers(kernel.Sigmoid, true, 2, 3, 1), Nets: 131, Rows: 4, Batch: 1, Rate: 2},
		"deep, Adam":              {Layers: layers(kernel.ReLU, false, 3, 4, 2, 3, 3), Nets: 9, Rows: 50, Batch: 19, Optimizer: kernel.Adam, Rate: 0.003, L2: 0.01, NetsPerGroup: 2},
		"no hidden layer, RPROP":  {Layers: layers(kernel.Tanh, true, 4, 3), Nets: 1, Rows: 7, Batch: 7, Optimizer: kernel.RPROP, Rate: 0.05},
		"one target, row by row":  {Layers: linear(kernel.Tanh, 2, 3, 1), Nets: 67, Rows: 5, Batch: 1, Rate: 0.05},
		"three targets, Adam":     {Layers: linear(kernel.ReLU, 4, 5, 3), Nets: 3, Rows: 50, Batch: 19, Optimizer: kernel.Adam, Rate: 0.003},
		"a batch past a dispatch": {Layers: layers(kernel.Tanh, false, 1, 2, 2), Nets: 2, Rows: 67_000, Batch: 66_000, Rate: 0.3, Momentum: 0.5},
	} {
		for scheme, way := range map[kernel.Scheme]string{kernel.PerInvocation: "invocation", kernel.PerWorkgroup: "workgroup"} {
			c := c
			c.Scheme = scheme
			cases = append(cases, Case{"mlp/" + way + "/" + name, func(t trial) error { return t.train(c) }})
		}
	}
	large := training{Layers: layers(kernel.Tanh, false, 60, 50, 6), Nets: 3, Rows: 40, Batch: 33, Rate: 0.1, Scheme: kernel.PerWorkgroup}
	return append(sorted(cases), Case{"mlp/workgroup/most of shared memory", func(t trial) error { return t.train(large) }})
}

func (t trial) weights(l kernel.Layers, nets int) (weights []float32) {
	for range nets {
		for i := range l.Count() {
			weights = append(weights, t.uniform(l.Offset(i+1)-l.Offset(i), 2/math.Sqrt(float64(l.Sizes[i]+1)))...)
		}
	}
	return weights
}

// patterns returns padded rows.
func (t trial) patterns(rows, features, stride int) []float32 {
	values := t.uniform(rows*stride, 1)
	for row := range slices.Chunk(values, stride) {
		clear(row[features:])
	}
	return values
}

func (t trial) predict(l kernel.Layers, nets, rows int) error {
	weights, patterns := t.weights(l, nets), t.patterns(rows, l.Features(), kernel.Stride(l.Features()))
	open := func(b kernel.Backend) (kernel.MLP, error) { return b.NewMLP(l, weights) }
	got, want, err := withKernel(t, open, func(m kernel.MLP) ([]float32, error) {
		probabilities := poisoned(rows*l.Results(), float32(-7))
		return probabilities, m.Predict(t.ctx, kernel.OnHost(patterns), probabilities[:rows*l.Results()], nil)
	})
	return errors.Join(err, allNear("the probabilities", got, want, 1e-5))
}

// examples returns random examples, and a state to start from.
func (t trial) examples(c kernel.MLPTraining, rows int) ([]float32, kernel.MLPState) {
	examples := t.patterns(rows, c.Features(), c.ExampleStride())
	for row := range slices.Chunk(examples, c.ExampleStride()) {
		row[c.Features()], row[c.Features()+1] = float32(t.random.IntN(c.Classes())), 0.5+t.random.Float32()
		if c.Linear {
			row[c.Features()] = 0
			copy(c.Targets(row), t.uniform(c.Outputs(), 2))
		}
	}
	start := kernel.NewMLPState(c.Nets*c.Parameters(), 3)
	start.Weights, start.B = t.weights(c.Layers, c.Nets), slices.Repeat([]float32{0.01}, len(start.B))
	return examples, start
}

// stepInParts compares an epoch whose batches each come in two parts with the reference's whole one.
func (t trial) stepInParts(c kernel.MLPTraining) error {
	examples, start := t.examples(c, c.Rows)
	stepper, err := t.backend.NewMLPStepper(c, start)
	if err != nil {
		return err
	}
	defer stepper.Close()
	losses, stride := make([]float64, 2*c.Nets), c.ExampleStride()
	for batch := range slices.Chunk(examples, c.Batch*stride) {
		sums, mean := make([]float64, len(start.Weights)), make([]float32, len(start.Weights))
		for part := range slices.Chunk(batch, max(stride, len(batch)-stride)) {
			err = errors.Join(err, stepper.AddGradient(t.ctx, part, sums, losses[:c.Nets]))
		}
		for i, sum := range sums {
			mean[i] = float32(sum / float64(len(batch)/stride))
		}
		err = errors.Join(err, stepper.Step(t.ctx, mean))
	}
	whole, wholeErr := t.reference.NewMLPTrainer(c, kernel.OnHost(examples), start)
	if err := errors.Join(err, wholeErr); err != nil {
		return err
	}
	err = whole.Learn(t.ctx, 1, nil, losses[c.Nets:])
	got, gotErr := stepper.State()
	want, wantErr := whole.State()
	for net := range c.Nets {
		got.Weights, want.Weights = append(got.Weights, float32(losses[net])/float32(c.Rows)), append(want.Weights, float32(losses[c.Nets+net]))
	}
	return errors.Join(err, gotErr, wantErr, allNear("weights and losses", got.Weights, want.Weights, 3e-5),
		allNear("a", got.A, want.A, 3e-5), allNear("b", got.B, want.B, 3e-5), same("steps", []int{got.Steps}, []int{want.Steps}))
}

// train learns in a given order, keeps some nets, learns in the rows' own order, and measures rows that were held out.
func (t trial) train(c kernel.MLPTraining) error {
	const heldOut = 5
	examples, start := t.examples(c, c.Rows+heldOut)
	var order []int32
	for _, row := range slices.Concat(t.random.Perm(c.Rows), t.random.Perm(c.Rows)) {
		order = append(order, int32(row))
	}
	untouched := slices.Concat(examples, start.Weights)

	open := func(b kernel.Backend) (kernel.MLPTrainer, error) {
		return b.NewMLPTrainer(c, kernel.OnHost(examples), start)
	}
	got, want, err := withKernel(t, open, func(trainer kernel.MLPTrainer) (outcome map[string][]float32, err error) {
		losses, last := slices.Repeat([]float64{-7}, 3*c.Nets), make([]bool, c.Nets)
		last[c.Nets-1] = true
		err = errors.Join(trainer.Keep(t.ctx, slices.Repeat([]bool{true}, c.Nets)), trainer.Learn(t.ctx, 2, order, losses[:c.Nets]), trainer.Keep(t.ctx, last),
			trainer.Learn(t.ctx, 2, nil, losses[c.Nets:][:c.Nets]), trainer.Measure(t.ctx, c.Rows-1, heldOut+1, losses[2*c.Nets:]))
		kept, keptErr := trainer.Kept()
		state, stateErr := trainer.State()
		outcome = map[string][]float32{"kept weights": kept, "weights": state.Weights, "a": state.A, "b": state.B, "steps": {float32(state.Steps)}}
		for _, loss := range losses {
			outcome["losses"] = append(outcome["losses"], float32(loss))
		}
		return outcome, errors.Join(err, keptErr, stateErr)
	})
	for _, what := range []string{"losses", "kept weights", "weights", "a", "b", "steps"} {
		if err == nil {
			err = allNear(what, got[what], want[what], 3e-5)
		}
	}
	return errors.Join(err, same("the caller's data", slices.Concat(examples, start.Weights), untouched))
}
