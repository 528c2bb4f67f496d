package som

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's unit, and its distance in scaled space and the model's metric.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	lattice  lattice.Lattice
	searcher codebook.Searcher
	shape    model.Shape
	// These have an entry for each unit.
	classes, clusters []int32
	values            model.Columns
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{lattice: m.config.lattice(), classes: m.units.Labels, clusters: m.clusters, values: m.units.Values}
	c.shape = model.Shape{
		Winners: true, Scores: true, TopographicErrors: true,
		Classes: len(m.units.Classes) > 0, Clusters: m.clusters != nil, Targets: len(m.units.Values),
	}
	if err := c.searcher.Open(device, &m.units, m.config.kernelConfig(m.units.Features)); err != nil {
		return nil, err
	}
	return c, nil
}

// NewWinnersClassifier is NewClassifier without the topographic errors, which saves the search for each row's second-best unit.
func (m *Model) NewWinnersClassifier(device *nets.Device) (*Classifier, error) {
	c, err := m.NewClassifier(device)
	if err == nil {
		c.shape.TopographicErrors = false
	}
	return c, err
}

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.searcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error { return c.answer(ctx, x, result) })
}

// answer fills in a result that has the shape for x.
func (c *Classifier) answer(ctx context.Context, x nets.Matrix, result *Result) error {
	if err := c.searcher.Search(ctx, x, !c.shape.TopographicErrors, func(first int, found []kernel.Nearest) {
		for i, nearest := range found {
			result.Winners[first+i], result.Scores[first+i] = nearest.Unit, nearest.Distance
			if c.shape.TopographicErrors {
				result.TopographicErrors[first+i] = nearest.RunnerUp >= 0 && !c.lattice.Adjacent(int(nearest.Unit), int(nearest.RunnerUp))
			}
		}
	}); err != nil {
		return err
	}
	model.LookUp(result.Classes, c.classes, result.Winners)
	model.LookUp(result.Clusters, c.clusters, result.Winners)
	for t, values := range c.values {
		model.LookUp(result.Values[t], values, result.Winners)
	}
	return nil
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.searcher.Close() }
