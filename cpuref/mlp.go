package cpuref

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

// net is one perceptron.
type net struct {
	kernel.Layers
	weights []float64
}

func split(layers kernel.Layers, weights []float32) (all []net) {
	for one := range slices.Chunk(widen(weights), layers.Parameters()) {
		all = append(all, net{layers, one})
	}
	return all
}

// row is the part of a net's values that belongs to one input of a layer. The bias is the input after the last.
func (n net) row(values []float64, layer, input int) []float64 {
	return values[n.Offset(layer)+input*n.Sizes[layer+1]:][:n.Sizes[layer+1]]
}

// forward returns what each layer takes in, with a 1 for the bias, and the sums of the last.
func (n net) forward(x []float32) (inputs [][]float64, sums []float64) {
	y := widen(x[:n.Features()])
	for layer := range n.Count() {
		inputs, sums = append(inputs, append(y, 1)), make([]float64, n.Sizes[layer+1])
		for i, v := range inputs[layer] {
			floats.AddScaled(sums, v, n.row(n.weights, layer, i))
		}
		y = make([]float64, len(sums))
		for j, sum := range sums {
			y[j] = n.Activation.Of(sum)
		}
	}
	return inputs, sums
}

func (n net) outputs(sums []float64) []float64 {
	if n.Linear {
		return sums
	}
	z, logTotal := make([]float64, len(sums)), floats.LogSumExp(sums)
	for k, sum := range sums {
		z[k] = math.Exp(sum - logTotal)
		if n.Squared {
			z[k] = kernel.Sigmoid.Of(sum)
		}
	}
	return z
}

// present returns an example's weighted loss, and adds its gradient unless that is nil.
func (n net) present(example []float32, gradient []float64) (loss float64) {
	class, weight := int(example[n.Features()]), float64(example[n.Features()+1])
	inputs, sums := n.forward(example)
	target := make([]float64, n.Classes())
	target[class] = 1
	if n.Linear {
		target = widen(n.Targets(example))
	}
	z := n.outputs(sums)
	delta := floats.SubTo(make([]float64, len(z)), z, target[len(target)-len(z):])
	switch {
	case n.Linear:
		loss = floats.Dot(delta, delta) / 2
	case n.Squared:
		loss = floats.Dot(delta, delta) / 2
		for k := range delta {
			delta[k] *= kernel.Sigmoid.Slope(z[k])
		}
	default:
		loss = floats.LogSumExp(sums) - sums[class]
	}
	for layer := n.Count() - 1; layer >= 0 && gradient != nil; layer-- {
		before := make([]float64, n.Sizes[layer])
		for i, v := range inputs[layer] {
			floats.AddScaled(n.row(gradient, layer, i), weight*v, delta)
			if layer > 0 && i < len(before) {
				before[i] = floats.Dot(n.row(n.weights, layer, i), delta) * n.Activation.Slope(v)
			}
		}
		delta = before
	}
	return weight * loss
}

type ensemble []net

func (backend) NewMLP(layers kernel.Layers, weights []float32) (kernel.MLP, error) {
	return ensemble(split(layers, weights)), nil
}

func (e ensemble) Predict(ctx context.Context, patterns kernel.Input[float32], probabilities []float32, _ *kernel.Pending) error {
	for x := range slices.Chunk(patterns.Values, kernel.Stride(e[0].Features())) {
		if err := ctx.Err(); err != nil {
			return err
		}
		mean := make([]float64, e[0].Results())
		for _, n := range e {
			_, sums := n.forward(x)
			z := n.outputs(sums)
			if n.Linear {
				floats.AddScaled(mean, 1/float64(len(e)), z)
				continue
			}
			if len(z) == 1 {
				z = []float64{1 - z[0], z[0]}
			}
			floats.AddConst(1e-300, z) // every sigmoid may have underflowed
			floats.AddScaled(mean, 1/floats.Sum(z)/float64(len(e)), z)
		}
		probabilities = probabilities[copy(probabilities, narrow(mean)):]
	}
	return nil
}

func (ensemble) Close() {}
