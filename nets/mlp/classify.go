package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/internal/sight"
	"github.com/vkann/vkann/nets"
)

// Result has an entry for each row. Under [Squared] loss, the probabilities are the outputs over their sum.
type Result struct{ nets.Classification }

// Classify classifies each row.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Classifier keeps a model on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	common   model.Common
	resident model.Resident[kernel.MLP]
	eye      model.Resident[*sight.Eye] // for a model of pixels
	fused    bool                       // the eye has the nets
	verdicts []kernel.Verdict
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{common: m.common}
	if err := c.resident.Open(device, m.Len(), func(backend kernel.Backend) (kernel.MLP, error) {
		return backend.NewMLP(m.layers(), m.state.Weights)
	}); err != nil {
		return nil, err
	}
	if sight.Check(m.common.Schema) == nil {
		if err := c.openEye(device, m); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Classify classifies each row.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	found := model.NewClassification(x, len(c.common.Classes))
	if err := c.resident.UseScaled(ctx, &c.common, x, len(c.common.Classes), func(resident kernel.MLP, first int, batch model.Patterns) error {
		if err := resident.Predict(ctx, batch.Values, model.Rows(found.Probabilities, first, batch.Rows)); err != nil {
			return err
		}
		model.Decide(found, first, batch.Rows)
		if i := slices.IndexFunc(found.Confidences[first:][:batch.Rows], func(p float32) bool { return !(p > 0) }); i >= 0 {
			return invalid.Errorf("row %d is so far from the training data that the net's sums overflow", first+i+1)
		}
		return nil
	}); err != nil {
		return Result{}, err
	}
	return Result{found}, nil
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() {
	c.eye.Close()
	c.resident.Close()
}
