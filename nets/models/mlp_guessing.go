package models

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/plural"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/message"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/transform"
)

// trainedNet is a finished MLP, with the rows to judge it on.
type trainedNet struct {
	*mlp.Model
	report  mlp.Report
	data    nets.Data
	classes []int32 // each row's
	byClass [][]int // the held-out rows if there are any, and otherwise all rows; classes without rows are left out
	shares  []float64
}

// leastAUC is the area under the ROC curve from which a net tells the classes apart.
const leastAUC = 0.6

// warnIfGuessing judges by the mean recall over the classes, which is 1/classes for any guess, however uneven they are.
// Where one class is rare, a good net may never answer it, so there the order of its probabilities counts too.
func warnIfGuessing(ctx context.Context, notes *Notes, device *nets.Device, m *mlp.Model, report mlp.Report, data nets.Data) error {
	n := trainedNet{Model: m, report: report, data: data, classes: labelset.Indices(m.Classes(), data.Labels)}
	rows, loss := judgedOn(m, report)
	n.groupRows(rows)
	if len(n.byClass) < 2 || loss < n.guessingLoss()/2 {
		return nil
	}
	searched := hasSearched(m)
	if searched {
		guesses, err := n.trialsGuess(ctx, device)
		if err != nil {
			return err
		}
		if guesses {
			notes.warn("the net is no better than guessing: its loss on held-out rows was %.4g, and answering each class's share gives %.4g; %v",
				loss, n.guessingLoss(), n.likelyCause())
			return nil
		}
	}
	recall, auc, err := n.measure(ctx, device, m, n.byClass)
	chance := 1 / float64(len(n.byClass))
	switch {
	case err != nil || recall >= min(chance+(1-chance)/10, 1.5*chance):
	case slices.Max(n.shares) > 3*slices.Min(n.shares) && (searched || auc >= leastAUC):
		notes.say("the net tells the classes apart, but one has %.0f%% of the rows and is nearly always the likeliest; %s makes them count alike",
			100*slices.Max(n.shares), message.Set("class-weight", "balanced"))
	case !searched:
		notes.warn("the net is no better than guessing: it is right for %.0f%% of a class's rows on average, and chance gives %.0f%%; %v",
			100*recall, 100*chance, n.likelyCause())
	}
	return err
}

func hasSearched(m *mlp.Model) bool {
	search := m.Search()
	return search != nil && search.BestEpoch > 0
}

// judgedOn gives the rows that were held out, for validation or in a search, and the loss on them. With none, it is the training loss.
func judgedOn(m *mlp.Model, report mlp.Report) (rows []int, loss float64) {
	if !hasSearched(m) {
		return report.HeldOut, report.Losses[report.Kept[0]]
	}
	for _, trial := range report.Trials {
		rows = append(rows, trial.HeldOut...)
	}
	return rows, m.Search().Loss
}

// trialsGuess reports whether a search's trials did no better than a guess on their held-out rows, by their loss and by their AUC.
// The loss alone would wrong a net that orders the rows well and is too sure of itself, as on wide data.
func (n *trainedNet) trialsGuess(ctx context.Context, device *nets.Device) (bool, error) {
	// Picking the best of many epochs gains about this much in the summed loss, even on noise.
	const luck = 2
	search, guess := n.Search(), n.guessingLoss()
	if search.Loss < guess*(1-max(0.005, luck/math.Ln2/float64(search.HeldOut))) {
		return false, nil
	}
	sum, count := 0.0, 0.0
	for _, trial := range n.report.Trials {
		byClass := n.rowsByClass(trial.HeldOut)
		if trial.Model == nil || len(byClass) < 2 {
			continue
		}
		_, auc, err := n.measure(ctx, device, trial.Model, byClass)
		if err != nil {
			return false, err
		}
		sum, count = sum+auc, count+1
	}
	return count == 0 || sum/count < leastAUC, nil
}

// rowsByClass leaves out the classes that have none of the rows.
func (n *trainedNet) rowsByClass(rows []int) [][]int {
	byClass := make([][]int, len(n.Classes()))
	for _, row := range rows {
		byClass[n.classes[row]] = append(byClass[n.classes[row]], row)
	}
	return slices.DeleteFunc(byClass, func(rows []int) bool { return rows == nil })
}

func (n *trainedNet) groupRows(rows []int) {
	if len(rows) == 0 {
		rows = labelset.Labelled(n.data.Labels)
	}
	n.byClass = n.rowsByClass(rows)
	for _, class := range n.byClass {
		share := float64(len(class)) / float64(len(rows))
		if n.Config().Balanced {
			share = 1 / float64(len(n.byClass))
		}
		n.shares = append(n.shares, share)
	}
}

// guessingLoss is that of a net that answers each class's share p: −Σ p ln p, or ½ Σ p(1 − p) over the outputs.
func (n *trainedNet) guessingLoss() float64 {
	entropy, squared := 0.0, 0.0
	for _, p := range n.shares {
		entropy, squared = entropy-p*math.Log(p), squared+p*(1-p)/2
	}
	switch {
	case n.Config().Loss != mlp.Squared:
		return entropy
	case len(n.Classes()) == 2: // which share one output
		return squared / 2
	}
	return squared
}

// measure gives a net's mean recall and its AUC, on some evenly spaced rows of each class.
func (n *trainedNet) measure(ctx context.Context, device *nets.Device, m *mlp.Model, byClass [][]int) (recall, auc float64, _ error) {
	const sampleRows = 2000
	perClass := max(1, sampleRows/len(byClass))
	var sample []int
	for _, rows := range byClass {
		count := min(perClass, len(rows))
		for i := range count {
			sample = append(sample, rows[parallel.Cut(len(rows), i, count)])
		}
	}
	part := n.data.Subset(sample)
	p, err := m.Predict(ctx, device, part.Matrix)
	if err != nil {
		return 0, 0, err
	}
	evaluation := metrics.NewEvaluation(m, metrics.Output{Scoring: metrics.Probability, ByClass: true})
	if err := evaluation.Add(part, p); err != nil {
		return 0, 0, err
	}
	measures, err := evaluation.Measures(ctx, device)
	if err != nil {
		return 0, 0, err
	}
	if measures.AUC != nil { // a net of very many classes has none
		auc = *measures.AUC
	}
	return *measures.BalancedAccuracy, auc, nil
}

// likelyCause says why the net may have learned nothing, and what to try.
func (n *trainedNet) likelyCause() *message.Message {
	config, largest := n.Config(), 1.0
	if s := n.Schema(); s.Least != nil {
		largest = max(-slices.Min(s.Least), slices.Max(s.Greatest))
	}
	highRate := map[mlp.Optimizer]float64{mlp.Adam: 0.2, mlp.SGD: 5, mlp.Nesterov: 5, mlp.RPROP: 5}[config.Optimizer]
	rose := slices.ContainsFunc(n.Curve(), func(p mlp.Point) bool { return p.Loss > 10*max(1, n.guessingLoss()) })
	switch {
	case (n.Scaling().Method == nets.None || n.Scaling().Method == nets.Shift) && n.Scaling().Transforms == nil && (largest > 100 || largest < 0.01):
		return message.New("the unscaled features reach %.3g: try %s", largest, message.Set("scale", "standard"))
	case config.Rate >= highRate || rose:
		return message.New("its steps are too large: try a lower %s", message.Name("rate"))
	case config.L2 >= 0.1:
		return message.New("the penalty holds the weights near 0: try a lower %s", message.Name("l2"))
	case config.Rate > 0 && config.Rate < highRate/2000:
		return message.New("its steps are too small: try a higher %s", message.Name("rate"))
	case hasSearched(n.Model):
		return message.New("the features may say nothing about the labels, or the rows may be too few: check that they belong to these rows, "+
			"or try more %s units; %s trains for longer, whatever held-out rows say", message.Name("hidden"), message.Set("epochs", "N"))
	case slices.Max(n.shares) > 0.75:
		return message.New("one class has %.0f%% of the rows: try %s", 100*slices.Max(n.shares), message.Set("class-weight", "balanced"))
	case config.Validation == 0 && n.report.Epochs < 50:
		return message.New("it had only %s: try more %s", plural.Count(n.report.Epochs, "epoch", "epochs"), message.Name("epochs"))
	}
	return message.New("the features may say nothing about the labels: check that they belong to these rows, or try more %s units, %s or %s",
		message.Name("hidden"), message.Name("epochs"), message.Name("restarts"))
}

// warnIfNoBetterThanTheMean compares a regression's loss with that of answering each target's mean, on the same rows.
func warnIfNoBetterThanTheMean(notes *Notes, m *mlp.Model, report mlp.Report, data nets.Data) {
	s, ofMeans, targets := m.TargetScaling(), 0.0, data.Targets
	rows, loss := judgedOn(m, report)
	if len(rows) > 0 {
		targets = data.Subset(rows).Targets
	}
	for t, column := range targets {
		sum, squares, rows := 0.0, 0.0, 0.0
		for _, v := range column {
			if z := (transform.At(s.Transforms, t).Apply(v) - s.Offset[t]) / s.Span[t]; s.Span[t] > 0 && !math.IsNaN(z) {
				sum, squares, rows = sum+z, squares+z*z, rows+1
			}
		}
		if m.Config().UnscaledTargets { // whose offset is 0, and not their mean
			squares = max(0, squares-sum*sum/max(1, rows))
		}
		ofMeans += squares / max(1, rows) / 2
	}
	switch {
	case ofMeans == 0 || loss <= 0.95*ofMeans:
	case hasSearched(m):
		notes.warn("the net is hardly better than answering the mean, which has a loss of %.4g on the held-out rows; "+
			"the features may say little about the targets, or the rows may be too few: check that they are scaled and belong to these rows", ofMeans)
	default:
		notes.warn("the net is hardly better than answering the mean, which has a loss of %.4g; try more %s or another %s, and check that the features are scaled and belong to these rows",
			ofMeans, message.Name("epochs"), message.Name("rate"))
	}
}

// evenlySpacedRows samples a stream of unknown length. Whenever it holds too many rows, it drops every second one and doubles its step.
func evenlySpacedRows(ctx context.Context, stream *nets.Stream, features int) (nets.Data, error) {
	most := max(64, min(1<<14, 1<<20/features))
	sample, seen, step := nets.Data{Matrix: nets.Matrix{Cols: features}}, 0, 1
	for batch, err := range stream.Batches(ctx) {
		if err != nil {
			return sample, err
		}
		for row := 0; row < batch.Rows; row, seen = row+1, seen+1 {
			if seen%step != 0 {
				continue
			}
			if sample.Rows == 2*most {
				even := make([]int, most)
				for i := range even {
					even[i] = 2 * i
				}
				sample, step = sample.Subset(even), 2*step
			}
			sample = sample.Append(batch.Slice(row, row+1))
		}
	}
	return sample, nil
}
