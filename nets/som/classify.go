package som

import (
	"context"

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
type Classifier struct{ units codebook.Classifier }

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := new(Classifier)
	c.units.Shape = model.Shape{Winners: true, TopographicErrors: true, Clusters: m.clusters != nil}
	if err := c.units.Open(device, &m.units, m.config.kernelConfig(m.units.Features), m.clusters); err != nil {
		return nil, err
	}
	return c, nil
}

// NewWinnersClassifier is NewClassifier without the topographic errors, which saves the search for each row's second-best unit.
func (m *Model) NewWinnersClassifier(device *nets.Device) (*Classifier, error) {
	c, err := m.NewClassifier(device)
	if err == nil {
		c.units.Shape.TopographicErrors = false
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
	return c.units.ClassifyInto(ctx, x, result)
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.units.Close() }
