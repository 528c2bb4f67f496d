package knn

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result has an entry for each row. A class's probability is its share of the votes.
type Result struct {
	nets.Classification
	// Neighbors holds k of the model's rows for each row, nearest first, and Distances how far they are.
	Neighbors []int32
	Distances []float32
}

// Classify classifies each row.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Predict implements [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Prediction, error) {
	result, err := m.Classify(ctx, device, x)
	return model.Predicted(result.Classification), err
}

// Classifier keeps a model on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	stored   model.Stored
	k        int
	resident model.Resident[kernel.KNN]
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{stored: m.stored, k: m.config.K}
	if err := c.resident.Open(device, m.Len(), func(backend kernel.Backend) (kernel.KNN, error) {
		return backend.NewKNN(m.stored.Features, m.stored.Patterns.Values)
	}); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify classifies each row.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	result := Result{Classification: model.NewClassification(x, len(c.stored.Classes))}
	result.Neighbors, result.Distances = make([]int32, 0, c.k*len(result.Classes)), make([]float32, 0, c.k*len(result.Classes))
	if err := c.resident.UseScaled(ctx, &c.stored.Common, x, 2*c.k, func(resident kernel.KNN, first int, batch model.Patterns) error {
		found, row := make([]kernel.Neighbor, c.k*batch.Rows), first
		if err := resident.Nearest(ctx, batch.Values, c.k, found); err != nil {
			return err
		}
		for neighbors := range slices.Chunk(found, c.k) {
			votes := result.Probabilities.Row(row)
			for _, n := range neighbors {
				votes[c.stored.Labels[n.Row]]++
				result.Neighbors, result.Distances = append(result.Neighbors, n.Row), append(result.Distances, float32(math.Sqrt(float64(n.Squared))))
			}
			for class := range votes {
				votes[class] /= float32(c.k)
			}
			row++
		}
		model.Decide(result.Classification, first, batch.Rows)
		return nil
	}); err != nil {
		return Result{}, err
	}
	return result, nil
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.resident.Close() }
