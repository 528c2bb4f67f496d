package knn

import (
	"context"
	"slices"
	"sync"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's k neighbours, with the vote or the mean of the targets, in which the rows that tie with the last of
// them share. A class's probability is its share of the votes. Without labels or targets, the winner is the nearest row and the
// score is its distance.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// PredictEach gives the prediction for each of several k, from one search. The model must have labels or targets.
func (m *Model) PredictEach(ctx context.Context, device *nets.Device, x nets.Matrix, ks []int) (all []nets.Prediction, err error) {
	switch {
	case len(m.stored.Classes) == 0 && !m.stored.Regression():
		return nil, invalid.Errorf("k-NN without labels or targets only finds neighbours, and has no prediction to measure")
	case len(ks) == 0 || slices.Min(ks) < 1:
		return nil, invalid.Errorf("k %v: want one or more, from 1", ks)
	}
	err = m.cache.Use(device, m.NewClassifier, func(c *Classifier) error {
		all, err = c.predictEach(ctx, x, ks)
		return err
	})
	return all, err
}

// Neighbors returns k of the model's rows for each row of x, nearest first and the earlier first on a tie, and how far they are
// by the model's metric, in scaled space.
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
	config  Config
	shape   model.Shape
	space   *space
	rows    model.Patterns // as they are searched
	backend kernel.Backend
	batcher model.Batcher[kernel.Index, float32, search]

	all      index
	distinct distinctRows
	everyRow func() *groups // as one group, which is what a zero query ties with
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{stored: m.stored, config: m.config, shape: m.stored.ClassifierShape(), space: newSpace(&m.stored.Common, m.config.Metric)}
	c.shape.Neighbors = c.config.K
	if !c.votes() {
		c.shape.Winners, c.shape.Scores = true, true
	}
	c.rows, c.batcher.Downloads = c.space.searched(m.stored.Patterns), c.space.directions
	c.everyRow = sync.OnceValue(func() *groups { return newGroups(&c.stored, make([]int32, c.rows.Rows), []int32{int32(c.rows.Rows)}) })
	if err := c.batcher.Open(device, c.space.scaler(c.rows), m.Len(), func(backend kernel.Backend) (kernel.Index, error) {
		opened, err := backend.NewIndex(c.rows.KernelRows(), c.space.metric)
		c.backend, c.all = backend, index{Index: opened, size: c.rows.Rows}
		return opened, err
	}); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Classifier) votes() bool { return len(c.stored.Classes) > 0 || c.stored.Regression() }

func (c *Classifier) checkK(k int) error {
	if most := c.rows.Rows; most > 0 && (k < 1 || k > most) {
		return invalid.Errorf("k %d: want 1 to %d, the number of rows", k, most)
	}
	return nil
}

// Neighbors is as [Model.Neighbors].
func (c *Classifier) Neighbors(ctx context.Context, x nets.Matrix, k int) (rows []int32, distances []float32, _ error) {
	if err := c.checkK(k); err != nil {
		return nil, nil, err
	}
	var result Result
	err := c.batcher.Classify(ctx, x, &model.Shape{Neighbors: k}, &result, func(x nets.Matrix) error { return c.run(ctx, x, k, &result, nil) })
	if err != nil {
		return nil, nil, err
	}
	return result.Neighbors, result.NeighborDistances, nil
}

// run searches for a checked matrix, as [search.run] does for a batch.
func (c *Classifier) run(ctx context.Context, x nets.Matrix, k int, listed *Result, elections []election) error {
	return c.batcher.Run(ctx, x, 2*k, func(b *batch) error {
		s := &b.Scratch
		s.Classifier, s.elections = c, append(s.elections[:0], elections...)
		defer clear(s.elections) // so that an idle classifier does not keep the results alive
		return s.run(ctx, b, k, listed)
	}, nil)
}

// predictEach is as [Model.PredictEach].
func (c *Classifier) predictEach(ctx context.Context, x nets.Matrix, ks []int) ([]Result, error) {
	if err := c.checkK(slices.Max(ks)); err != nil {
		return nil, err
	}
	shape, all, none := c.stored.ClassifierShape(), make([]Result, len(ks)), Result{}
	elections := make([]election, len(ks))
	for i := range all {
		shape.Resize(&all[i], 0)
	}
	err := c.batcher.Classify(ctx, x, &model.Shape{}, &none, func(x nets.Matrix) error {
		for i, k := range ks {
			elections[i].k = k
			shape.Resize(&elections[i].result, x.Rows)
		}
		err := c.run(ctx, x, slices.Max(ks), &none, elections)
		for i := 0; err == nil && i < len(all); i++ {
			shape.Threshold.Apply(&elections[i].result)
			err = shape.RestoreTargets(&elections[i].result)
			model.Append(&all[i], elections[i].result)
			all[i].Winners = all[i].Classes
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.batcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error {
		k := c.config.K
		if c.votes() {
			result.Winners = result.Classes
			return c.run(ctx, x, k, result, []election{{k, *result}})
		}
		err := c.run(ctx, x, k, result, nil)
		for row := range result.Winners {
			result.Winners[row], result.Scores[row] = result.Neighbors[row*k], result.NeighborDistances[row*k]
		}
		return err
	})
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error {
	defer c.distinct.close() // after the batcher has waited for any call
	return c.batcher.Close()
}
