package kernel

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/limits"
)

// Layers is the shape of a perceptron. A net's parameters are its layers in order, and a layer's
// are a row of weights for each input and then a row of biases, with a column for each output.
type Layers struct {
	Sizes      []int // the features, the hidden layers and the outputs
	Activation Activation
	// Squared means sigmoid outputs and the loss ½|t − z|², in place of softmax and cross-entropy.
	// One such output stands for two classes, and is the probability of the second.
	Squared bool
	// Linear is for a regression, in place of either: the outputs are the last sums, and the loss is ½|t − z|².
	Linear bool
}

// Count is the number of layers of weights.
func (l Layers) Count() int { return len(l.Sizes) - 1 }

// Features is the number of inputs.
func (l Layers) Features() int { return l.Sizes[0] }

// Outputs is the size of the last layer.
func (l Layers) Outputs() int { return l.Sizes[l.Count()] }

// Classes is the number of probabilities that the net gives.
func (l Layers) Classes() int { return max(2, l.Outputs()) }

// Results is the number of values that it predicts for a row.
func (l Layers) Results() int {
	if l.Linear {
		return l.Outputs()
	}
	return l.Classes()
}

// Widest is the size of the largest layer after the features.
func (l Layers) Widest() int { return slices.Max(l.Sizes[1:]) }

// Offset is where a layer's parameters start.
func (l Layers) Offset(layer int) (offset int) {
	for i := range layer {
		offset += min(limits.Product(l.Sizes[i]+1, l.Sizes[i+1]), math.MaxInt-offset)
	}
	return offset
}

// Parameters is their number in one net.
func (l Layers) Parameters() int { return l.Offset(l.Count()) }

// ExampleStride is the length of a training row: the features, its class, its weight in the loss, and padding.
// A Linear net's targets follow the weight, and its class is 0.
func (l Layers) ExampleStride() int {
	if l.Linear {
		return Stride(l.Features() + 2 + l.Outputs())
	}
	return Stride(l.Features() + 2)
}

// Targets is that part of a Linear net's example.
func (l Layers) Targets(example []float32) []float32 { return example[l.Features()+2:][:l.Outputs()] }

// Optimizer turns a batch's gradient g into a step. It keeps two numbers for each parameter, a and b.
type Optimizer int

// The optimizers, numbered as in glsl/optimizer.glsl.
const (
	// SGD is a = momentum·a + g, then w −= rate·a.
	SGD Optimizer = iota
	// Adam is a += (g − a)/10 and b += (g² − b)/1000, then w −= RateAt(step)·a/(√b + 10⁻⁸).
	Adam
	// RPROP is iRprop⁻. If g has the sign a of the last step, b grows by a fifth; if it has the other,
	// b halves and the sign counts as 0. Then b is held to [10⁻⁶, 50], and w −= b·sign.
	RPROP
	// Nesterov is a = momentum·a + g, then w −= rate·(momentum·a + g).
	Nesterov
)

// Scheme is a way to spread many nets over a device. It changes results only by rounding.
type Scheme int

// The schemes. A back end that lacks one uses the most similar.
const (
	AnyScheme Scheme = iota
	PerInvocation
	PerWorkgroup
	Batched // on matrix products
)

// MLPTraining describes training nets of one shape on the same rows. A batch's gradient is that of
// its rows' mean weighted loss, plus L2 times each weight that is not a bias.
type MLPTraining struct {
	Layers
	Nets      int
	Rows      int // in an epoch: the first Rows examples
	Batch     int // at most Rows; an epoch's last batch is what is left
	Optimizer Optimizer
	Scheme    Scheme
	// NetsPerGroup, if set, fixes the nets in a workgroup under the first two schemes.
	NetsPerGroup int

	Rate, Momentum, L2 float64
}

// StepsPerEpoch is the number of batches in an epoch.
func (t MLPTraining) StepsPerEpoch() int { return (t.Rows + t.Batch - 1) / t.Batch }

// RateAt is the rate for a step, counted from 0. Adam's allows for its averages starting at 0.
func (t MLPTraining) RateAt(step int) float64 {
	if t.Optimizer != Adam {
		return t.Rate
	}
	return t.Rate * math.Sqrt(1-math.Pow(0.999, float64(step+1))) / (1 - math.Pow(0.9, float64(step+1)))
}

// Decays gives each parameter's share of itself in its gradient.
func (t MLPTraining) Decays() []float32 {
	decays := make([]float32, t.Parameters())
	for layer := range t.Count() {
		for i := range t.Sizes[layer] * t.Sizes[layer+1] {
			decays[t.Offset(layer)+i] = float32(t.L2)
		}
	}
	return decays
}

// MLPState is all that training changes. Each slice has one net's parameters after another's.
type MLPState struct {
	Weights []float32
	A, B    []float32 // the optimizer's
	Steps   int
}

// Planes lists the three slices.
func (s MLPState) Planes() [3][]float32 { return [3][]float32{s.Weights, s.A, s.B} }

// NewMLPState returns a state of zeros.
func NewMLPState(size, steps int) MLPState {
	return MLPState{make([]float32, size), make([]float32, size), make([]float32, size), steps}
}

// MLPTrainer holds examples, nets and their optimizer. The same calls on the same device give the same bits.
// Each method that takes losses sets one for each net: the mean over the rows that it presented.
type MLPTrainer interface {
	// Learn runs whole epochs. Order has every epoch's rows in turn, or is nil for their own order.
	Learn(ctx context.Context, epochs int, order []int32, losses []float64) error
	// Measure presents some examples, and learns nothing.
	Measure(ctx context.Context, first, count int, losses []float64) error
	// Keep sets aside the weights of the chosen nets, in place of what it held for them.
	Keep(ctx context.Context, chosen []bool) error
	// Kept returns what was set aside. It means nothing for a net that was never chosen.
	Kept() ([]float32, error)
	State() (MLPState, error)
	Close()
}

// MLPStepper holds nets and their optimizer, for a batch whose rows come in parts. A gradient is laid out as the weights are.
type MLPStepper interface {
	// AddGradient adds one or more examples' weighted losses to each net's, and their gradients to gradient.
	AddGradient(ctx context.Context, examples []float32, gradient, losses []float64) error
	// Step takes the gradient of a batch's mean loss, adds the L2 term, and moves the weights.
	Step(ctx context.Context, gradient []float32) error
	State() (MLPState, error)
	Close()
}

// MLP holds one or more trained nets, which vote by the mean of their probabilities.
// Sigmoid outputs become probabilities by being divided by their sum.
type MLP interface {
	// Predict gives Classes probabilities for each pattern, or the mean of Linear nets' outputs.
	// If pending is nil, it waits for the device.
	Predict(ctx context.Context, patterns Input[float32], probabilities []float32, pending *Pending) error
	Close()
}

// MLPRounds is training in rounds. Each is a Learn and then, if rows are held out, a Measure of those and a Keep.
//
// A net is kept if it is running and its validation loss is its lowest so far. It then has Patience rounds left, and
// otherwise one fewer than it had. It stops running when none is left, or when a loss is not below MaxLoss. It still learns.
type MLPRounds struct {
	Count, Epochs int // the rounds, and the epochs in each
	// Order is called for each round in turn. It gives what Learn takes: nil for all rounds, or for none.
	Order     func(round int) []int32
	HeldOut   int           // the examples after the Rows
	Standings []MLPStanding // of each net, before the first round
	Patience  int
	MaxLoss   float64
}

// MLPStanding is one net's lowest validation loss, and the rounds that it has left.
type MLPStanding struct {
	Best       float64
	RoundsLeft int
}

// MLPLosses are one round's, for each net. With no rows held out, those of validation are 0.
type MLPLosses struct{ Training, Validation []float64 }

// MLPRoundTrainer is a trainer on a device that is slow to wait for. LearnRounds
// gives the bits that the separate calls would, and waits only at its end.
type MLPRoundTrainer interface {
	MLPTrainer
	LearnRounds(ctx context.Context, rounds MLPRounds) ([]MLPLosses, error)
}
