package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vkann/vkann/internal/console"
	"github.com/vkann/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

type mlpKind struct {
	config                             mlp.Config
	hidden, batch, classWeight, scheme string
}

func (k *mlpKind) addFlags(cmd *cobra.Command) (nets.Schedule, nets.ScaleMethod) {
	k.config = mlp.DefaultConfig()
	c, flags := &k.config, cmd.Flags()
	flags.StringVar(&k.hidden, "hidden", strconv.Itoa(c.Hidden[0]), "the hidden layers' `SIZES`, such as 128,64, or none")
	flags.StringVar((*string)(&c.Activation), "activation", string(c.Activation), "relu, sigmoid or tanh")
	flags.StringVar((*string)(&c.Loss), "loss", string(c.Loss), "cross-entropy, or mse with sigmoid outputs")
	flags.StringVar((*string)(&c.Optimizer), "optimizer", string(c.Optimizer), "adam, sgd or rprop")
	flags.Float64Var(&c.Rate, "rate", 0, "the learning rate (default 0.001 for adam, 0.1 for sgd, 0.01 for rprop; 0.02 for adam with --mask)")
	flags.Float64Var(&c.Momentum, "momentum", 0, "for sgd, from 0 up to 1")
	flags.StringVar(&k.batch, "batch", "", "`N` rows a step, or full (default 200; full for rprop)")
	flags.Float64Var(&c.L2, "l2", 0, "add this times half of each squared weight to the loss")
	flags.StringVar(&k.classWeight, "class-weight", "", "none, or balanced to make all classes count alike (default none; balanced with --mask)")
	flags.Float64Var(&c.Validation, "validation", 0, "hold out this `FRACTION`, stop early, and keep the best weights")
	flags.IntVar(&c.Patience, "patience", c.Patience, "stop after `N` epochs without a lower validation loss")
	flags.IntVar(&c.Restarts, "restarts", c.Restarts, "train `N` nets at once from different weights; 16 with --mask and up to 8 hidden units")
	flags.IntVar(&c.Keep, "keep", c.Keep, "keep the best `K` of them, as an ensemble")
	flags.IntVar(&c.FirstNet, "first-net", 0, "number the nets from `K`; with one net, this repeats net K of a larger run")
	flags.StringVar(&k.scheme, "scheme", "auto", "how nets share the device: auto, invocation, workgroup or gemm")
	return c.Schedule, nets.Standard
}

func (k *mlpKind) parse(t *training) error {
	c := &k.config
	if t.input.options.Masks != nil { // a small sample makes for few steps
		k.classWeight = cmp.Or(k.classWeight, "balanced")
		if c.Optimizer == mlp.Adam && !t.given("rate") {
			c.Rate = 0.02
		}
	}
	c.Hidden, c.Balanced = nil, k.classWeight == "balanced"
	if k.hidden != "none" {
		for field := range strings.SplitSeq(k.hidden, ",") {
			size, err := strconv.Atoi(strings.TrimSpace(field))
			if c.Hidden = append(c.Hidden, size); err != nil {
				return usagef("--hidden %q: want sizes such as 128,64, or none", k.hidden)
			}
		}
	}
	if tiny := len(c.Hidden) == 1 && c.Hidden[0] <= 8; tiny && t.input.options.Masks != nil && !t.given("restarts") {
		c.Restarts = 16 // one such net often sticks in a local minimum
	}
	switch c.Batch, _ = strconv.Atoi(k.batch); {
	case k.batch == "full":
		c.Batch = mlp.FullBatch
	case t.given("batch") && c.Batch < 1:
		return usagef("--batch %q: want 1 or more, or full", k.batch)
	}
	switch {
	case !c.Balanced && k.classWeight != "none" && t.given("class-weight"):
		return usagef("--class-weight %q: want none or balanced", k.classWeight)
	case t.given("rate") && c.Rate == 0:
		return usagef("--rate 0: want a number above 0")
	}
	return nil
}

func (k *mlpKind) configure(t *training) error {
	if err := errors.Join(t.needLabels(), k.parse(t)); err != nil {
		return err
	}
	if old, resuming := t.old.(trained.MLP); resuming {
		if err := k.resume(t, old.Config()); err != nil {
			return err
		}
	}
	if k.scheme != "auto" {
		k.config.Scheme = mlp.Scheme(k.scheme)
	}
	if err := t.apply(&k.config.Schedule, &k.config.Scale); err != nil {
		return err
	}
	return asUsage(k.config.Check())
}

// resume takes the old settings, but for those given that may change.
func (k *mlpKind) resume(t *training, old mlp.Config) error {
	asked, c := k.config, &k.config
	if err := t.keeps("nets", map[string]bool{
		"hidden": !slices.Equal(asked.Hidden, old.Hidden), "activation": asked.Activation != old.Activation, "loss": asked.Loss != old.Loss,
		"restarts": asked.Restarts != old.Restarts, "keep": asked.Keep != old.Keep, "first-net": asked.FirstNet != old.FirstNet,
	}); err != nil {
		return err
	}
	if *c = old; t.given("optimizer") && asked.Optimizer != old.Optimizer { // the old one's settings would not suit it
		c.Optimizer, c.Rate, c.Momentum, c.Batch = asked.Optimizer, 0, 0, 0
	}
	override(t, "rate", &c.Rate, asked.Rate)
	override(t, "momentum", &c.Momentum, asked.Momentum)
	override(t, "batch", &c.Batch, asked.Batch)
	override(t, "l2", &c.L2, asked.L2)
	override(t, "class-weight", &c.Balanced, asked.Balanced)
	override(t, "validation", &c.Validation, asked.Validation)
	override(t, "patience", &c.Patience, asked.Patience)
	return nil
}

func (k *mlpKind) work(rows, inputs, classes float64) float64 {
	weights := 0.0
	for _, size := range k.config.Hidden {
		weights, inputs = weights+inputs*float64(size), float64(size)
	}
	return 6 * rows * float64(k.config.Epochs*k.config.Restarts) * (weights + inputs*classes)
}

func (k *mlpKind) train(ctx context.Context, t *training, device *nets.Device, data nets.Data) (trained.Model, error) {
	learn := mlp.Train
	if old, resuming := t.old.(trained.MLP); resuming {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	k.tell(t.console, report)
	return trained.MLP{Model: model}, nil
}

func (k *mlpKind) tell(c *console.Console, report mlp.Report) {
	best := report.Kept[0]
	if k.config.Validation > 0 {
		c.Say("validation loss %.4g, at epoch %d of %d", report.Losses[best], report.BestEpoch, report.Epochs)
	} else {
		c.Say("loss %.4g after %s", report.Losses[best], console.Count(report.Epochs, "epoch", "epochs"))
	}
	if len(report.Losses) == 1 {
		return
	}
	losses := slices.DeleteFunc(slices.Sorted(slices.Values(report.Losses)), func(loss float64) bool { return math.IsInf(loss, 1) })
	at := func(quarter int) float64 { return losses[(len(losses)-1)*quarter/4] }
	c.Say("net %d is the best of %d; losses: least %.4g, quartiles %.4g, %.4g and %.4g, greatest %.4g",
		k.config.FirstNet+best, len(report.Losses), at(0), at(1), at(2), at(3), at(4))
	if diverged := len(report.Losses) - len(losses); diverged > 0 {
		c.Warn("%s diverged; a lower --rate may help", console.Count(diverged, "net", "nets"))
	}
}
