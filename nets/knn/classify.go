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

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's neighbours, with their vote or the mean of their targets. A class's probability is its share of
// the votes. Without labels or targets, the winner is the nearest row and the score is its distance.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// PredictEach gives the prediction for each of several k, from one search. The model must have labels or targets.
func (m *Model) PredictEach(ctx context.Context, device *nets.Device, x nets.Matrix, ks []int) (all []nets.Prediction, _ error) {
	switch {
	case len(m.stored.Classes) == 0 && !m.stored.Regression():
		return nil, invalid.Errorf("k-NN without labels or targets only finds neighbours, and has no prediction to measure")
	case len(ks) == 0 || slices.Min(ks) < 1:
		return nil, invalid.Errorf("k %v: want one or more, from 1", ks)
	}
	shape := m.stored.ClassifierShape()
	neighbors, _, err := m.Neighbors(ctx, device, x, slices.Max(ks))
	rows := len(neighbors) / slices.Max(ks)
	for i := 0; err == nil && i < len(ks); i++ {
		var p Result
		shape.Resize(&p, rows)
		vote(&p, &m.stored, rows, neighbors, ks[i])
		all, err = append(all, p), shape.RestoreTargets(&p)
	}
	return all, err
}

// Neighbors returns k of the model's rows for each row of x, nearest first, and how far they are in scaled space.
// Rows count from 0, in the order of [Model.Rows]; [Model.RowNumber] gives their places in the training input. K may be anything from 1 to [Model.Len].
func (m *Model) Neighbors(ctx context.Context, device *nets.Device, x nets.Matrix, k int) (rows []int32, distances []float32, err error) {
	err = m.cache.Use(device, m.NewClassifier, func(c *Classifier) error {
		rows, distances, err = c.Neighbors(ctx, x, k)
		return err
	})
	return rows, distances, err
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	stored  model.Stored
	k       int
	shape   model.Shape
	batcher model.Batcher[kernel.Index, float32, []kernel.Neighbor]
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{stored: m.stored, k: m.config.K, shape: m.stored.ClassifierShape()}
	c.shape.Neighbors = c.k
	if !c.shape.Classes && !m.stored.Regression() {
		c.shape.Winners, c.shape.Scores = true, true
	}
	if err := c.batcher.Open(device, m.stored.Scaler(false), m.Len(), func(backend kernel.Backend) (kernel.Index, error) {
		return backend.NewIndex(m.stored.Patterns.KernelRows(), kernel.Euclidean)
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
	err := c.batcher.Classify(ctx, x, &model.Shape{Neighbors: k}, &result, func(x nets.Matrix) error { return c.search(ctx, x, k, &result) })
	if err != nil {
		return nil, nil, err
	}
	return result.Neighbors, result.NeighborDistances, nil
}

// search fills a result's neighbours and distances, for a checked matrix.
func (c *Classifier) search(ctx context.Context, x nets.Matrix, k int, result *Result) error {
	return c.batcher.Run(ctx, x, 2*k, func(b *model.Batch[kernel.Index, float32, []kernel.Neighbor]) error {
		b.Scratch = parallel.Scratch(b.Scratch, k*b.Rows)
		err := b.Kernel.Nearest(ctx, b.Patterns.Input, k, b.Scratch)
		for i, n := range b.Scratch {
			result.Neighbors[k*b.First+i], result.NeighborDistances[k*b.First+i] = n.Row, n.Distance
		}
		return err
	}, nil)
}

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.batcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error {
		if err := c.search(ctx, x, c.k, result); err != nil {
			return err
		}
		for row := range result.Winners {
			result.Winners[row], result.Scores[row] = result.Neighbors[row*c.k], result.NeighborDistances[row*c.k]
		}
		vote(result, &c.stored, x.Rows, result.Neighbors, c.k)
		return nil
	})
}

// vote fills in the classes or the values from the nearest k of each row's neighbours, of which there may be more.
func vote(r *Result, s *model.Stored, rows int, neighbors []int32, k int) {
	nearest := func(row int) []int32 { return neighbors[row*(len(neighbors)/rows):][:k] }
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
	if len(s.Classes) > 0 {
		model.Decide(r, 0, rows)
	}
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

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.batcher.Close() }
