package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/limits"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Config holds the settings for training. Start from [DefaultConfig].
type Config struct {
	// Hidden has the size of each hidden layer. With none, the net is a linear model.
	Hidden     []int           `json:"hidden"`
	Activation nets.Activation `json:"activation"`
	// Loss is for a classifier. A regression has linear outputs, and training sets its loss to Squared.
	Loss Loss `json:"loss"`

	Optimizer Optimizer `json:"optimizer"`
	// Rate is the learning rate, or RPROP's first step. If 0, it is 0.001 for Adam, 0.1 for SGD and Nesterov, and 0.01 for RPROP.
	Rate float64 `json:"rate,omitempty"`
	// Momentum is for SGD and Nesterov, from 0 up to 1.
	Momentum float64 `json:"momentum,omitempty"`
	// Batch is the number of rows in a step, or FullBatch. If 0, it is 200, and FullBatch for RPROP.
	Batch int `json:"batch,omitempty"`
	// L2 adds ½·L2·w² to a batch's mean loss for every weight but the biases.
	L2 float64 `json:"l2,omitempty"`
	// Balanced weighs each row by rows/(classes × rows of its class), so that all classes count alike.
	Balanced bool `json:"balanced,omitempty"`
	// RowWeights, if set, also weighs each row by its own weight over their mean.
	RowWeights []float64 `json:"-"`
	// Classes names any that a new net must have an output for, although only later data has rows of them.
	Classes []string `json:"-"`
	// UnscaledTargets has a new regression learn its targets in their own units. Otherwise they are standardised.
	UnscaledTargets bool `json:"unscaled_targets,omitempty"`

	// Validation is the share of each class, or of a regression's rows, that is held out; or of the data's Groups, or its last rows,
	// if it asks for that. A net then stops once its loss on those rows has not fallen for Patience epochs, and gets back its
	// best weights. If Epochs is 0, it stops after [UsualEpochs] at the latest.
	//
	// If Validation and Epochs are both 0, a [Search] chooses the number of epochs, and the net learns from all rows for that many.
	Validation float64 `json:"validation,omitempty"`
	// Patience, if 0, is 10 with Validation. A search then chooses it from the size of the data.
	Patience int `json:"patience,omitempty"`
	// Tolerance, if set, ends one net's Epochs at a [Plateau], in place of the rule above.
	Tolerance *float64 `json:"tolerance,omitempty"`

	// Restarts nets are trained together, and the Keep with the lowest loss vote by the mean of
	// their probabilities or values. Nets are numbered from FirstNet, and the seed and its number fix a net's start.
	Restarts int `json:"restarts"`
	Keep     int `json:"keep"`
	FirstNet int `json:"first_net,omitempty"`
	// Scheme forces a way to spread the nets over the device. It changes results only by rounding.
	Scheme Scheme `json:"-"`

	// Scale defaults to the data's own, and then to Standard.
	Scale nets.Scale `json:"-"`
	nets.Schedule
}

// FullBatch takes one step an epoch, with the gradient over all rows.
const FullBatch = -1

// The settings that are a choice.
type (
	// Loss is what training lowers.
	Loss string
	// Optimizer turns gradients into steps.
	Optimizer string
	// Scheme is a way to train many nets at once. The zero value picks the one that should be fastest.
	Scheme string
)

// The choices.
const (
	CrossEntropy Loss = "cross-entropy" // of softmax outputs
	Squared      Loss = "mse"           // ½|t − z|² of sigmoid outputs; two classes share one. Or of a regression's standardised targets

	SGD      Optimizer = "sgd"
	Adam     Optimizer = "adam"
	RPROP    Optimizer = "rprop"    // iRprop⁻
	Nesterov Optimizer = "nesterov" // SGD whose step looks ahead along its momentum

	PerInvocation Scheme = "invocation" // a tiny net in one invocation's registers, or in one lane of a cpu's vectors
	PerWorkgroup  Scheme = "workgroup"  // a small net in a workgroup's shared memory
	Batched       Scheme = "gemm"       // any net, by batched matrix products
)

// optimizers and their rates are in the order of kernel.Optimizer.
var (
	optimizers   = []Optimizer{SGD, Adam, RPROP, Nesterov}
	defaultRates = []float64{0.1, 0.001, 0.01, 0.1}
)

// schemes is in the order of kernel.Scheme.
var schemes = []Scheme{"", PerInvocation, PerWorkgroup, Batched}

// DefaultConfig returns one net with 100 ReLU units, trained by Adam on cross-entropy for as long as held-out rows gain by it.
func DefaultConfig() Config {
	return Config{
		Hidden: []int{100}, Activation: nets.ReLU, Loss: CrossEntropy, Optimizer: Adam, Restarts: 1, Keep: 1,
		Schedule: nets.Schedule{Shuffle: true, Seed: 1},
	}
}

// Limits on what is trained at once.
const maxLayers, maxWidth, maxRestarts, maxParameters = 256, 1 << 16, 1 << 20, limits.Weights

// Check reports the settings that are out of range.
func (c Config) Check() error {
	var errs []error
	want := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, invalid.Errorf(format, args...))
		}
	}
	want(len(c.Hidden) <= maxLayers && !slices.ContainsFunc(c.Hidden, func(size int) bool { return size < 1 || size > maxWidth }),
		"hidden %.40s: want at most %d layers of 1 to %d units", fmt.Sprint(c.Hidden), maxLayers, maxWidth)
	want(c.Rate >= 0 && c.Rate <= math.MaxFloat32, "rate %g: want a number above 0", c.Rate)
	want(c.Momentum >= 0 && c.Momentum < 1, "momentum %g: want from 0 up to 1", c.Momentum)
	want(c.Momentum == 0 || c.Optimizer == SGD || c.Optimizer == Nesterov, "momentum is for the optimizer sgd or nesterov, not %.40s", c.Optimizer)
	want(c.Batch >= FullBatch, "batch %d: want 1 or more rows", c.Batch)
	want(c.L2 >= 0 && c.L2 <= 1e6, "l2 %g: want 0 to 1e6", c.L2)
	want(c.Validation >= 0 && c.Validation < 1, "validation %g: want a fraction from 0 up to 1", c.Validation)
	want(c.Patience >= 0, "patience %d: want 1 or more epochs", c.Patience)
	if c.Tolerance != nil {
		want(*c.Tolerance >= 0 && *c.Tolerance <= math.MaxFloat32, "tolerance %g: want a finite number from 0 up", *c.Tolerance)
		want(c.Epochs > 0 && c.Restarts == 1 && c.Checkpoint == nil, "a tolerance is for one net with a given number of epochs, and without checkpoints")
	}
	want(c.Restarts >= 1 && c.Restarts <= maxRestarts, "restarts %d: want 1 to %d", c.Restarts, maxRestarts)
	want(c.Keep >= 1 && c.Keep <= max(1, c.Restarts), "keep %d: want from 1 to the number of restarts, %d", c.Keep, c.Restarts)
	want(c.FirstNet >= 0 && c.FirstNet < 1<<30, "first net %d: want 0 to %d", c.FirstNet, 1<<30-1)
	want(slices.Contains(schemes, c.Scheme), "scheme %.40q: want one of %s", c.Scheme, schemes[1:])
	return errors.Join(errors.Join(errs...), model.OneOf("activation", c.Activation, model.Activations[1:]...),
		model.OneOf("loss", c.Loss, CrossEntropy, Squared), model.OneOf("optimizer", c.Optimizer, optimizers...),
		model.CheckSettings(c.Scale, c.Epochs, 0))
}

func (c Config) layers(common *model.Common) kernel.Layers {
	outputs, squared := max(len(common.Classes), len(common.Schema.Targets)), c.Loss == Squared && !common.Regression()
	if squared && outputs == 2 {
		outputs = 1
	}
	return kernel.Layers{
		Sizes:      slices.Concat([]int{common.Features}, c.Hidden, []int{outputs}),
		Activation: kernel.Activation(slices.Index(model.Activations, c.Activation)), Squared: squared, Linear: common.Regression(),
	}
}

// withDefaults fills in Epochs and Patience, unless a search is to choose them.
func (c Config) withDefaults() Config {
	if c.Epochs != 0 || c.Validation != 0 {
		c.Epochs, c.Patience = cmp.Or(c.Epochs, UsualEpochs), cmp.Or(c.Patience, usualPatience)
	}
	return c
}

const usualBatch = 200

// BatchRows is the number of rows in a step, when training has this many.
func (c Config) BatchRows(rows int) int {
	if c.Batch == FullBatch || c.Batch == 0 && c.Optimizer == RPROP {
		return rows
	}
	return min(rows, cmp.Or(c.Batch, usualBatch))
}

func (c Config) training(layers kernel.Layers, nets, rows int) kernel.MLPTraining {
	optimizer := slices.Index(optimizers, c.Optimizer)
	return kernel.MLPTraining{
		Layers: layers, Nets: nets, Rows: rows, Batch: c.BatchRows(rows), Optimizer: kernel.Optimizer(optimizer),
		Rate: cmp.Or(c.Rate, defaultRates[optimizer]), Momentum: c.Momentum, L2: c.L2, Scheme: kernel.Scheme(slices.Index(schemes, c.Scheme)),
	}
}

// clone returns the settings that a model keeps, sharing nothing.
func (c Config) clone() Config {
	c.Hidden, c.Scheme, c.Schedule = append([]int{}, c.Hidden...), "", model.StoredSchedule(c.Schedule)
	c.RowWeights, c.Classes = nil, nil
	if c.Tolerance != nil {
		c.Tolerance = new(*c.Tolerance)
	}
	return c
}
