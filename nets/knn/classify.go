package knn

import (
	"context"

	"github.com/vkann/vkann/internal/base/invalid"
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
	result, err := m.Classify(ctx, device, x)
	p = model.Predicted(result.Classification)
	p.Values = result.Values
	return p, err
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

// Classifier keeps a model on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	stored   model.Stored
	k        int
	resident model.Resident[kernel.Index]
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{stored: m.stored, k: m.config.K}
	if err := c.resident.Open(device, m.Len(), func(backend kernel.Backend) (kernel.Index, error) {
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
	var found []kernel.Neighbor
	if err := c.resident.UseScaled(ctx, &c.stored.Common, x, 2*k, func(resident kernel.Index, first int, batch model.Patterns) error {
		if first == 0 {
			rows, distances, found = make([]int32, k*x.Rows), make([]float32, k*x.Rows), make([]kernel.Neighbor, k*batch.Rows)
		}
		err := resident.Nearest(ctx, batch.Values, k, found[:k*batch.Rows])
		for i, n := range found[:k*batch.Rows] {
			rows[k*first+i], distances[k*first+i] = n.Row, n.Distance
		}
		return err
	}); err != nil {
		return nil, nil, err
	}
	return rows, distances, nil
}

// Classify classifies each row.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (result Result, err error) {
	result.Neighbors, result.Distances, err = c.Neighbors(ctx, x, c.k)
	if err != nil || len(c.stored.Classes) == 0 {
		result.Values = c.meanTargets(result.Neighbors)
		return result, err
	}
	result.Classification = model.NewClassification(x, len(c.stored.Classes))
	for row := range x.Rows {
		votes := result.Probabilities.Row(row)
		for _, neighbor := range result.Neighbors[row*c.k:][:c.k] {
			votes[c.stored.Labels[neighbor]]++
		}
		for class := range votes {
			votes[class] /= float32(c.k)
		}
	}
	model.Decide(result.Classification, 0, x.Rows)
	return result, nil
}

// meanTargets sums differences from the nearest row's target, which is exact where all agree.
func (c *Classifier) meanTargets(neighbors []int32) model.Columns {
	means := model.NewColumns(len(c.stored.Targets), len(neighbors)/max(1, c.k))
	for t, targets := range c.stored.Targets {
		for i := range means[t] {
			nearest, sum := targets[neighbors[i*c.k]], 0.0
			for _, neighbor := range neighbors[i*c.k:][:c.k] {
				sum += targets[neighbor] - nearest
			}
			means[t][i] = nearest + sum/float64(c.k)
		}
	}
	return means
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.resident.Close() }
