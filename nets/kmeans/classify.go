package kmeans

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's cluster, and its Euclidean distance from the centre in scaled space.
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
	c.units.Shape = model.Shape{Clusters: true}
	if err := c.units.Open(device, &m.centres, codebook.NoNeighborhood(m.Len(), m.centres.Features, kernel.Euclidean), nil); err != nil {
		return nil, err
	}
	return c, nil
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
