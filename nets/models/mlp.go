package models

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/internal/base/safetext"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/transform"
)

func mlpKind() Kind {
	return Kind{
		Name: "mlp", Title: "Multilayer perceptron", Purpose: "Learn classes or numbers with a multilayer perceptron",
		Method: "A multilayer perceptron is a neural net: layers of weighted sums turn a row into an answer. " +
			"Training changes the weights, step by step, to make the answers for the training rows less wrong.",
		Labels: Required, Scale: nets.Standard, Regresses: true, GivesProbabilities: true, Validates: true, WeighsRows: true,
		newTraining: newMLPTraining, describe: describeWith(describeMLP), classifier: classifierFrom((*mlp.Model).NewClassifier),
	}
}

type mlpTraining struct {
	config mlp.Config
	learn  func(context.Context, *nets.Device, nets.Data, mlp.Config) (*mlp.Model, mlp.Report, error)
}

func newMLPTraining(resumed nets.Predictor) training {
	if old, resuming := resumed.(*mlp.Model); resuming {
		return &mlpTraining{old.Config(), old.Resume}
	}
	return &mlpTraining{mlp.DefaultConfig(), mlp.Train}
}

func (n *mlpTraining) settings() []Setting {
	c, share := &n.config, Range{Max: 1, ExcludesMax: true}
	optimizer := choiceSetting("optimizer", &c.Optimizer, "adam sgd nesterov rprop", "adam, sgd, nesterov or rprop")
	optimizer.set = func(text string) (changed bool, _ error) {
		changed = mlp.Optimizer(text) != c.Optimizer
		if changed { // a resumed net's rate, momentum and batch would not suit another optimizer
			c.Optimizer, c.Rate, c.Momentum, c.Batch = mlp.Optimizer(text), 0, 0, 0
		}
		return changed, nil
	}
	c.Scheme = cmp.Or(c.Scheme, autoScheme)
	return []Setting{
		textSetting("hidden", &c.Hidden, parseLayers, textOf(c.Hidden), "none", "the hidden layers' `SIZES`, such as 128,64, or none").fixedBy("nets"),
		choiceSetting("activation", &c.Activation, "relu sigmoid tanh", "relu, sigmoid or tanh").fixedBy("nets"),
		choiceSetting("loss", &c.Loss, "cross-entropy mse", "cross-entropy, or mse with sigmoid outputs; for a regression it is mse, with linear ones").fixedBy("nets"),
		optimizer,
		floatSetting("rate", &c.Rate, Range{Max: math.MaxFloat32, ExcludesMin: true},
			"the learning rate (default 0.001 for adam, 0.1 for sgd and nesterov, 0.01 for rprop; 0.02 for adam with a mask)").withoutDefault(),
		floatSetting("momentum", &c.Momentum, share, "for sgd and nesterov, from 0 up to 1"),
		textSetting("batch", &c.Batch, parseCount("full", mlp.FullBatch), "", "full", "`N` rows a step, or full (default 200; full for rprop)"),
		floatSetting("l2", &c.L2, Range{Max: 1e6}, "add this times half of each squared weight to the loss"),
		switchSetting("class-weight", &c.Balanced, "none", "balanced", "none, or balanced to make all classes count alike (default none; balanced with a mask)").withoutDefault(),
		floatSetting("validation", &c.Validation, share, "hold out this `FRACTION`, stop early, and keep the best weights; with neither this nor the epochs, the net chooses its epochs by itself").withoutDefault(),
		intSetting("patience", &c.Patience, 1, math.Inf(1), "stop after `N` epochs without a lower held-out loss (default 10 with validation, and otherwise chosen from the data)").withoutDefault(),
		textSetting("tolerance", &c.Tolerance, orWant("a number", parseTolerance), "", "", "with epochs, stop as scikit-learn does: once the loss, or the score with validation, has not gained `T` for more than the patience"),
		switchSetting("target-scale", &c.UnscaledTargets, "standard", "none", "standard, or none to learn a regression's targets in their own units").fixedBy("nets"),
		intSetting("restarts", &c.Restarts, 1, 1<<20, "train `N` nets at once from different weights; 16 with a mask and up to 8 hidden units").fixedBy("nets"),
		intSetting("keep", &c.Keep, 1, 1<<20, "keep the best `K` of them, as an ensemble").fixedBy("nets"),
		intSetting("first-net", &c.FirstNet, 0, 1<<30-1, "number the nets from `K`; with one net, this repeats net K of a larger run").fixedBy("nets"),
		choiceSetting("scheme", &c.Scheme, "auto invocation workgroup gemm", "how nets share the device: auto, invocation, workgroup or gemm"),
	}
}

// autoScheme is the setting's word for the zero value.
const autoScheme = "auto"

func parseTolerance(text string) (*float64, error) {
	tolerance, err := parseFloat(text)
	return &tolerance, err
}

func parseLayers(text string) ([]int, error) {
	sizes := []int{}
	if text == "none" {
		return sizes, nil
	}
	for field := range strings.SplitSeq(text, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil, wanted("sizes such as 128,64, or none")
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

func (n *mlpTraining) shared() (*nets.Schedule, *nets.Scale) {
	return &n.config.Schedule, &n.config.Scale
}

func (n *mlpTraining) complete(t *Trainer) error {
	c := &n.config
	switch {
	case t.isGiven("rate") && c.Rate == 0:
		return model.Refuse("%s 0: want a number above 0", message.Name("rate"))
	case t.isGiven("patience") && c.Patience == 0:
		return model.Refuse("%s 0: want 1 or more epochs", message.Name("patience"))
	case t.options.Regression && (t.isGiven("loss") && c.Loss != mlp.Squared || t.isGiven("class-weight") && c.Balanced):
		return model.Refuse("%s has the loss mse, and no classes to weigh: leave out %s and %s", message.Name("Options.Targets"), message.Name("loss"), message.Name("class-weight"))
	case t.options.Regression:
		c.Loss = mlp.Squared
	}
	if t.options.Masked && t.options.Resume == nil {
		n.useDefaultsForMasks(t)
	}
	if t.isGiven("validation") { // even 0 says that the net is not to choose its epochs
		c.Epochs = cmp.Or(c.Epochs, mlp.UsualEpochs)
	}
	if c.Scheme == autoScheme {
		c.Scheme = ""
	}
	c.RowWeights, c.Classes = t.options.RowWeights, t.options.Classes
	n.warnOfUnusedSettings(t)
	return c.Check()
}

// useDefaultsForMasks suits a net to a small sample of pixels, on which it takes few steps.
func (n *mlpTraining) useDefaultsForMasks(t *Trainer) {
	c := &n.config
	if !t.options.Regression && !t.isGiven("class-weight") {
		c.Balanced = true
	}
	if !t.options.Regression && !t.isGiven("rate") && c.Optimizer == mlp.Adam {
		c.Rate = 0.02
	}
	if len(c.Hidden) == 1 && c.Hidden[0] <= 8 && !t.isGiven("restarts") {
		c.Restarts = 16 // a single net this small often sticks in a local minimum
	}
}

func (n *mlpTraining) warnOfUnusedSettings(t *Trainer) {
	c, batch := &n.config, message.Set("batch", "N")
	switch {
	case c.Epochs == 0 || c.Tolerance != nil:
	case c.Validation == 0:
		t.warnIfGiven(message.New("on a fixed number of epochs without %s, which holds out the rows to stop by", message.Set("validation", "FRACTION")), "patience")
	case c.Patience >= c.Epochs:
		t.warnIfGiven(message.New("unless it is below %s, which is %d", message.Name("epochs"), c.Epochs), "patience")
	}
	if c.UnscaledTargets && !t.options.Regression {
		t.warnIfGiven(message.New("on classes; it is for %s", message.Name("Options.Targets")), "target-scale")
	}
	if len(c.Hidden) == 0 {
		t.warnIfGiven(message.New("without a hidden layer; give %s", message.Set("hidden", "SIZES")), "activation")
	}
	fullBatch := c.Batch == mlp.FullBatch || c.Batch == 0 && c.Optimizer == mlp.RPROP
	if fullBatch && c.Shuffle {
		t.warnIfGiven(message.New("when a batch has all the rows; give %s", batch), "order")
	}
	if t.options.Resume != nil && c.Epochs > 0 && c.Validation == 0 && (fullBatch || !c.Shuffle) {
		t.warnIfSeedGiven(message.New("on a resumed net whose rows are not shuffled into batches; give %s and %s", message.Set("order", "random"), batch))
	}
}

func (n *mlpTraining) work(size DataSize) nets.Work {
	weights, inputs := 0.0, float64(size.Features)
	for _, neurons := range append(slices.Clone(n.config.Hidden), max(1, size.Classes)) {
		weights, inputs = weights+inputs*float64(neurons), float64(neurons)
	}
	weights *= float64(n.config.Restarts)
	epochs := float64(n.config.MostEpochs(size.Rows))
	if n.config.Epochs == 0 || n.config.Validation != 0 {
		const usuallyRun = 30 // before stopping early
		epochs = min(epochs, usuallyRun)
	}
	batches := epochs * math.Ceil(float64(size.Rows)/float64(max(1, n.config.BatchRows(size.Rows))))
	// A batch has about four dispatches for each layer. A small net has none, and its one workgroup takes as long over its barriers.
	work := nets.Work{Operations: 6 * epochs * float64(size.Rows) * weights, Steps: batches * float64(4*len(n.config.Hidden)+6), Bytes: size.bytes(epochs)}
	if size.Streamed { // the gradient comes to the host, and goes back
		work = work.Plus(nets.Work{Waits: 2, Bytes: 8 * weights}.Times(batches))
	}
	return work
}

func (n *mlpTraining) train(ctx context.Context, t *Trainer, device *nets.Device, data nets.Data, notes *Notes) (nets.Predictor, error) {
	m, report, err := n.learn(ctx, device, data, n.config)
	if err != nil {
		return nil, err
	}
	n.noteLosses(notes, m.Search(), report)
	t.Report = report
	if t.options.Shared || t.options.Partial || t.options.RowWeights != nil { // these rows are no fair sample to judge the net by
		return m, nil
	}
	switch rows := data.Backing().(type) {
	case *nets.DeviceMatrix: // judging the net would mean downloading its rows
		return m, nil
	case *nets.Stream:
		data, err = evenlySpacedRows(ctx, rows, data.Cols)
		if err != nil {
			return nil, err
		}
	}
	if m.Schema().Targets != nil {
		warnIfNoBetterThanTheMean(notes, m, report, data)
		return m, nil
	}
	return m, warnIfGuessing(ctx, notes, device, m, report, data)
}

func (n *mlpTraining) noteLosses(notes *Notes, search *mlp.Search, report mlp.Report) {
	best := report.Kept[0]
	switch {
	case n.config.Validation > 0:
		notes.say("validation loss %.4g, at epoch %d of %d", report.Losses[best], report.BestEpoch, report.Epochs)
	case search != nil:
		notes.say("chose %s; loss %.4g after learning from all rows", choiceOf(search), report.Losses[best])
	default:
		notes.say("loss %.4g after %s", report.Losses[best], plural.Count(report.Epochs, "epoch", "epochs"))
	}
	if len(report.Losses) == 1 {
		return
	}
	losses := slices.DeleteFunc(slices.Sorted(slices.Values(report.Losses)), func(loss float64) bool { return math.IsInf(loss, 1) })
	at := func(quarter int) float64 { return losses[(len(losses)-1)*quarter/4] }
	notes.say("net %d is the best of %d; losses: least %.4g, quartiles %.4g, %.4g and %.4g, greatest %.4g",
		n.config.FirstNet+best, len(report.Losses), at(0), at(1), at(2), at(3), at(4))
	if diverged := len(report.Losses) - len(losses); diverged > 0 {
		notes.warn("%s diverged; a lower %s may help", plural.Count(diverged, "net", "nets"), message.Name("rate"))
	}
}

// choiceOf says how many epochs a search chose, and why.
func choiceOf(s *mlp.Search) string {
	epochs := plural.Count(s.Epochs, "epoch", "epochs")
	evidence := fmt.Sprintf("%.4g on %s", s.Loss, plural.Count(s.HeldOut, "row", "rows"))
	switch {
	case s.Folds == 0:
		return epochs + ", since there are too few rows or polygons to hold any out"
	case s.BestEpoch == 0:
		return epochs + ", since the held-out loss grew without bound"
	case s.Epochs > s.Tried:
		return fmt.Sprintf("%s, since the held-out loss was still falling at epoch %d (%s)", epochs, s.Tried, evidence)
	}
	return fmt.Sprintf("%s of %d tried, where the held-out loss was least (%s)", epochs, s.Tried, evidence)
}

func describeMLP(m *mlp.Model, d *Description) {
	sizes := strconv.Itoa(len(m.Schema().Means))
	for _, layer := range m.Nets()[0] {
		sizes += fmt.Sprint("-", len(layer.Biases))
		d.RowCost += 2 * float64(m.Len()*len(layer.Weights.Values))
	}
	d.Summary, d.Legend, d.Parameters = "one "+sizes+" net", supervisedLegend(m), []any{m.Config()}
	d.targetValues = func() (values [][]float64) {
		for t := range m.Schema().Targets {
			s := m.TargetScaling()
			values = append(values, []float64{s.InvertValue(t, -1), s.InvertValue(t, 1)})
		}
		return values
	}
	if m.Len() > 1 {
		d.Summary = fmt.Sprintf("%d nets of %s", m.Len(), sizes)
		d.Method += " This model averages the answers of several nets."
	}
	if curve := m.Curve(); len(curve) > 0 {
		d.Parameters = append(d.Parameters, map[string]int{"last epoch": curve[len(curve)-1].Epoch})
	}
	d.spareResults = len(m.Classes())
	d.Weights = func(unscaled bool) ([]string, nets.Matrix) { return mlpWeights(m, unscaled) }
	d.details = func() map[string]any { return mlpDetails(m) }
	d.inspect = func(w inspection) { inspectMLP(w, m) }
}

// mlpWeights has a row for each weight. Input −1 is the bias. Unscaled, the first layer takes rows in the data's own units.
func mlpWeights(m *mlp.Model, unscaled bool) (columns []string, weights nets.Matrix) {
	columns = []string{"net", "layer", "input", "output", "weight"}
	all := m.Nets()
	if unscaled {
		all = m.UnscaledNets()
	}
	var remainders []float64
	for n, net := range all {
		for l, layer := range net {
			remainders = append(remainders, remaindersOf(layer)...)
			for i, w := range slices.Concat(layer.Biases, layer.Weights.Values) {
				weights.Values = append(weights.Values, float32(n), float32(l), float32(i/len(layer.Biases)-1), float32(i%len(layer.Biases)), w)
			}
		}
	}
	weights.Rows, weights.Cols = len(weights.Values)/len(columns), len(columns)
	if all[0][0].BiasRemainders != nil {
		weights.Remainders = map[int][]float64{len(columns) - 1: remainders}
	}
	return columns, weights
}

// remaindersOf has one for each bias, and then for each weight.
func remaindersOf(layer mlp.Layer) []float64 {
	outputs := len(layer.Biases)
	remainders := make([]float64, outputs+len(layer.Weights.Values))
	copy(remainders, layer.BiasRemainders)
	for output, column := range layer.Weights.Remainders {
		for input, remainder := range column {
			remainders[(1+input)*outputs+output] = remainder
		}
	}
	return remainders
}

func mlpDetails(m *mlp.Model) map[string]any {
	var all [][]map[string]any
	for n, net := range m.Nets() {
		all = append(all, nil)
		for _, layer := range net {
			all[n] = append(all[n], map[string]any{"weights": rowsOf(layer.Weights), "biases": layer.Biases})
		}
	}
	details := map[string]any{"parameters": m.Config(), "curve": m.Curve(), "nets": all}
	if search := m.Search(); search != nil {
		details["search"] = search
	}
	if s := m.TargetScaling(); s != nil {
		details["target_means"], details["target_deviations"] = s.Offset, s.Span
	}
	return details
}

func inspectMLP(w io.Writer, m *mlp.Model) {
	c := m.Config()
	fmt.Fprintf(w, "settings\t%s, %s loss, %s\n", c.Activation, c.Loss, c.Optimizer)
	if curve := m.Curve(); len(curve) > 0 {
		last := curve[len(curve)-1]
		fmt.Fprintf(w, "trained\tto epoch %d, with a loss of %.4g\n", last.Epoch, last.Loss)
	}
	if search := m.Search(); search != nil && search.Epochs > 0 {
		fmt.Fprintf(w, "chose\t%s\n", choiceOf(search))
	}
	for t, name := range m.Schema().Targets {
		if t == 0 {
			fmt.Fprint(w, "\ntarget\tmean\tdeviation\n")
		}
		s := m.TargetScaling()
		if f := transform.At(s.Transforms, t); f.Function != transform.None {
			name = fmt.Sprint(f, " of ", name)
		}
		fmt.Fprintf(w, "%s\t%.12g\t%.6g\n", safetext.Line(name), s.Offset[t], s.Span[t])
	}
}
