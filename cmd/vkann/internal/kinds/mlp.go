package kinds

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkann/vkann/cmd/vkann/internal/console"
	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/cmd/vkann/internal/usage"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/mlp"
)

var perceptron = Kind{
	Name: "mlp", Regresses: true, Labels: Required, Scale: nets.Standard, Schedule: new(mlp.DefaultConfig().Schedule),
	Tuning: "--label class --try hidden=32/128,64 --try rate=0.001/0.01",
	Help: Help{"Learn classes or numbers with a multilayer perceptron",
		"  vkann train mlp --label Species -o iris.bin iris.csv\n  vkann train mlp --target price --validation 0.2 -o price.bin houses.csv\n  vkann train mlp --labels labels.gz --hidden 256,64 --validation 0.1 -o net.bin images.gz"},
	NewTrainer: newMLPTrainer, Adapt: adapter(func(m *mlp.Model) trained.Model { return mlpModel{m} }),
}

type mlpTrainer struct {
	resumable[mlp.Model]
	config                             mlp.Config
	hidden, batch, classWeight, scheme string
}

func newMLPTrainer(flags *pflag.FlagSet) Trainer {
	k := &mlpTrainer{config: mlp.DefaultConfig()}
	c := &k.config
	flags.StringVar(&k.hidden, "hidden", strconv.Itoa(c.Hidden[0]), "the hidden layers' `SIZES`, such as 128,64, or none")
	flags.StringVar((*string)(&c.Activation), "activation", string(c.Activation), "relu, sigmoid or tanh")
	flags.StringVar((*string)(&c.Loss), "loss", string(c.Loss), "cross-entropy, or mse with sigmoid outputs; with --target it is mse, with linear ones")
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
	return k
}

func (k *mlpTrainer) parse(r *Run) error {
	c := &k.config
	if r.Regression() {
		if r.Given("loss") && c.Loss != mlp.Squared || k.classWeight == "balanced" {
			return usage.Errorf("--target has the loss mse, and no classes to weigh: leave out --loss and --class-weight")
		}
		c.Loss = mlp.Squared
	} else if r.Input.Masks != nil { // a small sample makes for few steps
		k.classWeight = cmp.Or(k.classWeight, "balanced")
		if c.Optimizer == mlp.Adam && !r.Given("rate") {
			c.Rate = 0.02
		}
	}
	c.Hidden, c.Balanced = nil, k.classWeight == "balanced"
	if k.hidden != "none" {
		for field := range strings.SplitSeq(k.hidden, ",") {
			size, err := strconv.Atoi(strings.TrimSpace(field))
			c.Hidden = append(c.Hidden, size)
			if err != nil {
				return usage.Errorf("--hidden %q: want sizes such as 128,64, or none", k.hidden)
			}
		}
	}
	if tiny := len(c.Hidden) == 1 && c.Hidden[0] <= 8; tiny && r.Input.Masks != nil && !r.Given("restarts") {
		c.Restarts = 16 // one such net often sticks in a local minimum
	}
	c.Batch, _ = strconv.Atoi(k.batch)
	switch {
	case k.batch == "full":
		c.Batch = mlp.FullBatch
	case r.Given("batch") && c.Batch < 1:
		return usage.Errorf("--batch %q: want 1 or more, or full", k.batch)
	}
	switch {
	case !c.Balanced && k.classWeight != "none" && r.Given("class-weight"):
		return usage.Errorf("--class-weight %q: want none or balanced", k.classWeight)
	case r.Given("rate") && c.Rate == 0:
		return usage.Errorf("--rate 0: want a number above 0")
	}
	return nil
}

func (k *mlpTrainer) Configure(r *Run) error {
	if err := k.parse(r); err != nil {
		return err
	}
	if old := k.old; old != nil {
		if err := k.keepOld(r, old.Config()); err != nil {
			return err
		}
	}
	if k.scheme != "auto" {
		k.config.Scheme = mlp.Scheme(k.scheme)
	}
	if err := r.apply(&k.config.Schedule, &k.config.Scale); err != nil {
		return err
	}
	k.warnOfUnusedFlags(r)
	return usage.Mark(k.config.Check())
}

func (k *mlpTrainer) warnOfUnusedFlags(r *Run) {
	c := &k.config
	if c.Validation == 0 {
		r.Unused("without --validation FRACTION, which holds out the rows to stop by", "patience")
	} else if c.Patience >= c.Epochs {
		r.Unused("unless it is below --epochs, which is "+strconv.Itoa(c.Epochs), "patience")
	}
	if len(c.Hidden) == 0 {
		r.Unused("without a hidden layer; give --hidden SIZES", "activation")
	}
	fullBatch := c.Batch == mlp.FullBatch || c.Batch == 0 && c.Optimizer == mlp.RPROP
	if fullBatch && c.Shuffle {
		r.Unused("when a batch has all the rows; give --batch N", "order")
	}
	if k.old != nil && c.Validation == 0 && (fullBatch || !c.Shuffle) {
		r.unusedSeed("on a resumed net whose rows are not shuffled into batches; give --order random and --batch N")
	}
}

// keepOld takes the old settings, but for those given that may change.
func (k *mlpTrainer) keepOld(r *Run, old mlp.Config) error {
	asked, c := k.config, &k.config
	if err := r.keeps("nets", map[string]bool{
		"hidden": !slices.Equal(asked.Hidden, old.Hidden), "activation": asked.Activation != old.Activation, "loss": asked.Loss != old.Loss,
		"restarts": asked.Restarts != old.Restarts, "keep": asked.Keep != old.Keep, "first-net": asked.FirstNet != old.FirstNet,
	}); err != nil {
		return err
	}
	*c = old
	if r.Given("optimizer") && asked.Optimizer != old.Optimizer { // the old one's settings would not suit it
		c.Optimizer, c.Rate, c.Momentum, c.Batch = asked.Optimizer, 0, 0, 0
	}
	override(r, "rate", &c.Rate, asked.Rate)
	override(r, "momentum", &c.Momentum, asked.Momentum)
	override(r, "batch", &c.Batch, asked.Batch)
	override(r, "l2", &c.L2, asked.L2)
	override(r, "class-weight", &c.Balanced, asked.Balanced)
	override(r, "validation", &c.Validation, asked.Validation)
	override(r, "patience", &c.Patience, asked.Patience)
	return nil
}

func (k *mlpTrainer) Work(rows, inputs, classes float64) float64 {
	weights := 0.0
	for _, size := range k.config.Hidden {
		weights, inputs = weights+inputs*float64(size), float64(size)
	}
	return 6 * rows * float64(k.config.Epochs*k.config.Restarts) * (weights + inputs*max(1, classes))
}

func (k *mlpTrainer) Train(ctx context.Context, r *Run, device *nets.Device, data nets.Data) (nets.Predictor, error) {
	learn := mlp.Train
	if old := k.old; old != nil {
		learn = old.Resume
	}
	model, report, err := learn(ctx, device, data, k.config)
	if err != nil {
		return nil, err
	}
	k.printReport(r.Console, report)
	if r.Shared { // no rank has a fair sample to judge by
		return model, nil
	}
	if data.Stream != nil {
		if data, err = sampleOf(ctx, data); err != nil {
			return nil, err
		}
	}
	if trained.IsRegression(model) {
		warnIfNoBetterThanTheMean(r.Console, model, report, data)
		return model, nil
	}
	return model, warnIfGuessing(ctx, r.Console, device, model, report, data)
}

func (k *mlpTrainer) printReport(c *console.Console, report mlp.Report) {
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
