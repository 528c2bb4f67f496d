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
	byClass [][]int // the held-out rows if there are any, and otherwise all rows; classes without rows are left out
	shares  []float64
}

// warnIfGuessing judges by the mean recall over the classes, which is 1/classes for any guess, however uneven they are.
func warnIfGuessing(ctx context.Context, notes *Notes, device *nets.Device, m *mlp.Model, report mlp.Report, data nets.Data) error {
	n := trainedNet{Model: m, report: report, data: data}
	n.groupRows()
	if len(n.byClass) < 2 || report.Losses[report.Kept[0]] < n.guessingLoss()/2 {
		return nil
	}
	recall, err := n.meanRecall(ctx, device)
	chance := 1 / float64(len(n.byClass))
	if err == nil && recall < min(chance+(1-chance)/10, 1.5*chance) {
		notes.warn("the net is no better than guessing: it is right for %.0f%% of a class's rows on average, and chance gives %.0f%%; %v",
			100*recall, 100*chance, n.likelyCause())
	}
	return err
}

func (n *trainedNet) groupRows() {
	rows, classes := n.report.HeldOut, labelset.Indices(n.Classes(), n.data.Labels)
	if len(rows) == 0 {
		rows = labelset.Labelled(n.data.Labels)
	}
	n.byClass = make([][]int, len(n.Classes()))
	for _, row := range rows {
		n.byClass[classes[row]] = append(n.byClass[classes[row]], row)
	}
	n.byClass = slices.DeleteFunc(n.byClass, func(rows []int) bool { return rows == nil })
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

// meanRecall classifies some evenly spaced rows of each class.
func (n *trainedNet) meanRecall(ctx context.Context, device *nets.Device) (recall float64, _ error) {
	const sampleRows = 2000
	perClass := max(1, sampleRows/len(n.byClass))
	var sample []int
	for _, rows := range n.byClass {
		count := min(perClass, len(rows))
		for i := range count {
			sample = append(sample, rows[parallel.Cut(len(rows), i, count)])
		}
	}
	part := n.data.Subset(sample)
	p, err := n.Predict(ctx, device, part.Matrix)
	if err != nil {
		return 0, err
	}
	confusion := metrics.NewConfusion(n.Classes())
	confusion.Add(part.Labels, p.Classes)
	for _, class := range confusion.Classes() {
		recall += class.Recall / float64(len(n.byClass))
	}
	return recall, nil
}

// likelyCause says why the net may have learned nothing, and what to try.
func (n *trainedNet) likelyCause() *message.Message {
	config, largest := n.Config(), 0.0
	for _, v := range n.data.Values {
		largest = max(largest, math.Abs(float64(v)))
	}
	highRate := map[mlp.Optimizer]float64{mlp.Adam: 0.2, mlp.SGD: 5, mlp.RPROP: 5}[config.Optimizer]
	rose := slices.ContainsFunc(n.Curve(), func(p mlp.Point) bool { return p.Loss > 10*max(1, n.guessingLoss()) })
	switch {
	case n.Scaling().Method == nets.None && n.Scaling().Transforms == nil && (largest > 100 || largest < 0.01):
		return message.New("the unscaled features reach %.3g: try %s", largest, message.Set("scale", "standard"))
	case config.Rate >= highRate || rose:
		return message.New("its steps are too large: try a lower %s", message.Name("rate"))
	case config.L2 >= 0.1:
		return message.New("the penalty holds the weights near 0: try a lower %s", message.Name("l2"))
	case config.Rate > 0 && config.Rate < highRate/2000:
		return message.New("its steps are too small: try a higher %s", message.Name("rate"))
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
	if len(report.HeldOut) > 0 {
		targets = data.Subset(report.HeldOut).Targets
	}
	for t, column := range targets {
		squares, rows := 0.0, 0.0
		for _, v := range column {
			if z := (transform.At(s.Transforms, t).Apply(v) - s.Offset[t]) / s.Span[t]; s.Span[t] > 0 && !math.IsNaN(z) {
				squares, rows = squares+z*z, rows+1
			}
		}
		ofMeans += squares / max(1, rows) / 2
	}
	if ofMeans > 0 && report.Losses[report.Kept[0]] > 0.95*ofMeans {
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
