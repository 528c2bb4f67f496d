package knn

import (
	"context"
	"slices"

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
		classification, values := answer(m.stored, x, neighbors, ks[i])
		all = append(all, model.Predicted(classification))
		all[i].Values = values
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
	if result.Neighbors, result.Distances, err = c.Neighbors(ctx, x, c.k); err == nil {
		result.Classification, result.Values = answer(c.stored, x, result.Neighbors, c.k)
	}
	return result, err
}

// answer goes by the first k of each row's neighbours, which may be more.
func answer(s model.Stored, x nets.Matrix, neighbors []int32, k int) (c nets.Classification, means [][]float64) {
	nearest := func(row int) []int32 { return neighbors[row*(len(neighbors)/x.Rows):][:k] }
	if len(s.Classes) == 0 {
		return c, meanTargets(s.Targets, x.Rows, nearest)
	}
	c = model.NewClassification(x, len(s.Classes))
	for row := range x.Rows {
		votes := c.Probabilities.Row(row)
		for _, neighbor := range nearest(row) {
			votes[s.Labels[neighbor]]++
		}
		for class := range votes {
			votes[class] /= float32(k)
		}
	}
	model.Decide(c, 0, x.Rows)
	return c, nil
}

// meanTargets sums differences from the nearest row's target, which is exact where all agree.
func meanTargets(columns model.Columns, rows int, nearest func(row int) []int32) model.Columns {
	means := model.NewColumns(len(columns), rows)
	for t, targets := range columns {
		for row := range rows {
			neighbors := nearest(row)
			first, sum := targets[neighbors[0]], 0.0
			for _, neighbor := range neighbors {
				sum += targets[neighbor] - first
			}
			means[t][row] = first + sum/float64(len(neighbors))
		}
	}
	return means
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.resident.Close() }
