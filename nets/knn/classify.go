package knn

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result has an entry for each row. A class's probability is its share of the votes.
// For a model without labels, the classification is empty.
type Result struct {
	nets.Classification
	// Neighbors holds k of the model's rows for each row, nearest first, and Distances how far they are.
	Neighbors []int32
	Distances []float32
	// Values has a regression's predictions, as [nets.Prediction] does.
	Values [][]float64
}

// Classify classifies each row.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Predict implements [nets.Predictor]. Without labels, the winner is the nearest row and the score its distance.
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (p nets.Prediction, err error) {
	if len(m.stored.Classes) == 0 && !m.stored.Regression() {
		p.Winners, p.Scores, err = m.Neighbors(ctx, device, x, 1)
		return p, err
	}
	all, err := m.PredictEach(ctx, device, x, []int{m.config.K})
	if err != nil {
		return p, err
	}
	return all[0], nil
}

// PredictEach gives the prediction for each of several k, from one search. The model must have labels or targets.
func (m *Model) PredictEach(ctx context.Context, device *nets.Device, x nets.Matrix, ks []int) (all []nets.Prediction, _ error) {
	switch {
	case len(m.stored.Classes) == 0 && !m.stored.Regression():
		return nil, invalid.Errorf("k-NN without labels or targets only finds neighbours, and has no prediction to measure")
	case len(ks) == 0 || slices.Min(ks) < 1:
		return nil, invalid.Errorf("k %v: want one or more, from 1", ks)
	}
	neighbors, _, err := m.Neighbors(ctx, device, x, slices.Max(ks))
	for i := 0; err == nil && i < len(ks); i++ {
		var result Result
		result.answer(&m.stored, x.Rows, neighbors, ks[i])
		all = append(all, model.Predicted(result.Classification))
		all[i].Values = result.Values
	}
	return all, err
}

// Neighbors returns k of the model's rows for each row of x, nearest first, and how far they are in scaled space.
// Rows count from 0, in the order of [Model.Rows]. K may be anything from 1 to [Model.Len].
func (m *Model) Neighbors(ctx context.Context, device *nets.Device, x nets.Matrix, k int) (rows []int32, distances []float32, err error) {
	err = m.cache.Use(device, m.NewClassifier, func(c *Classifier) error {
		rows, distances, err = c.Neighbors(ctx, x, k)
		return err
	})
	return rows, distances, err
}

// Classifier keeps a model on a device until it is closed. Concurrent calls run side by side on cpu, and elsewhere take turns.
type Classifier struct {
	stored  model.Stored
	k       int
	batcher model.Batcher[kernel.Index, []kernel.Neighbor]
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{stored: m.stored, k: m.config.K}
	if err := c.batcher.Open(device, m.stored.Common, m.Len(), func(backend kernel.Backend) (kernel.Index, error) {
		return backend.NewIndex(m.stored.Patterns.KernelRows())
	}); err != nil {
		return nil, err
	}
	return c, nil
}

// Neighbors is as [Model.Neighbors].
func (c *Classifier) Neighbors(ctx context.Context, x nets.Matrix, k int) (rows []int32, distances []float32, _ error) {
	if most := c.stored.Patterns.Rows; most > 0 && (k < 1 || k > most) {
		return nil, nil, invalid.Errorf("k %d: want 1 to %d, the number of rows", k, most)
	}
	var result Result
	err := c.batcher.Check(x, true)
	if err == nil {
		err = c.search(ctx, x, k, &result)
	}
	result, err = model.Checked(&result, err)
	return result.Neighbors, result.Distances, err
}

// search fills a result's neighbours and distances, for a checked matrix.
func (c *Classifier) search(ctx context.Context, x nets.Matrix, k int, result *Result) error {
	result.Neighbors, result.Distances = model.Resize(result.Neighbors, k*x.Rows), model.Resize(result.Distances, k*x.Rows)
	return c.batcher.Run(ctx, x, 2*k, func(ctx context.Context, b *model.Batch[kernel.Index, []kernel.Neighbor]) error {
		b.Scratch = parallel.Scratch(b.Scratch, k*b.Rows)
		err := b.Kernel.Nearest(ctx, b.Scaled.Values, k, b.Scratch)
		for i, n := range b.Scratch {
			result.Neighbors[k*b.First+i], result.Distances[k*b.First+i] = n.Row, n.Distance
		}
		return err
	}, nil)
}

// Classify classifies each row.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto is Classify into a result, whose slices it overwrites if they have room. On cpu, calls for a few rows
// allocate nothing after the first few. Each goroutine needs a result of its own. After an error, its contents mean nothing.
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	if err := c.batcher.Check(x, result != nil); err != nil {
		return err
	}
	if result.Distances == nil && result.Confidences == nil && len(c.stored.Classes) > 0 { // so that a plain call allocates four times
		both := make([]float32, (1+c.k)*x.Rows)
		result.Confidences, result.Distances = both[:x.Rows:x.Rows], both[x.Rows:]
	}
	err := c.search(ctx, x, c.k, result)
	if err == nil {
		result.answer(&c.stored, x.Rows, result.Neighbors, c.k)
	}
	return err
}

// answer goes by the first k of each row's neighbours, which may be more.
func (r *Result) answer(s *model.Stored, rows int, neighbors []int32, k int) {
	nearest := func(row int) []int32 { return neighbors[row*(len(neighbors)/rows):][:k] }
	r.Classification, r.Values = model.ResizeClassification(r.Classification, rows, len(s.Classes)), model.ResizeColumns(r.Values, len(s.Targets), rows)
	meanTargets(r.Values, s.Targets, nearest)
	clear(r.Probabilities.Values)
	for row := range r.Classes {
		votes := r.Probabilities.Row(row)
		for _, neighbor := range nearest(row) {
			votes[s.Labels[neighbor]]++
		}
		for class := range votes {
			votes[class] /= float32(k)
		}
	}
	model.Decide(r.Classification, 0, len(r.Classes))
}

// meanTargets sums differences from the nearest row's target, which is exact where all agree.
func meanTargets(means, columns model.Columns, nearest func(row int) []int32) {
	for t, targets := range columns {
		for row := range means[t] {
			neighbors := nearest(row)
			first, sum := targets[neighbors[0]], 0.0
			for _, neighbor := range neighbors {
				sum += targets[neighbor] - first
			}
			means[t][row] = first + sum/float64(len(neighbors))
		}
	}
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.batcher.Close() }
