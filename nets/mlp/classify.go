package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Result has an entry for each row. Under [Squared] loss, the probabilities are the outputs over their sum.
type Result struct {
	nets.Classification
	// Values has a regression's predictions, as [nets.Prediction] does. Its classification is empty.
	Values [][]float64
}

// Classify classifies each row.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Predict implements [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Prediction, error) {
	result, err := m.Classify(ctx, device, x)
	p := model.Predicted(result.Classification)
	p.Values = result.Values
	return p, err
}

// Classifier keeps a model on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	common    model.Common
	targets   []model.TargetScale
	resident  model.Resident[kernel.MLP]
	extractor model.Resident[*imaging.Extractor] // for a model of pixels
	fused     bool                               // the extractor has the nets
	pixels    []kernel.PixelClass
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{common: m.common, targets: m.targets}
	if err := c.resident.Open(device, m.Len(), func(backend kernel.Backend) (kernel.MLP, error) {
		return backend.NewMLP(m.layers(), m.state.Weights)
	}); err != nil {
		return nil, err
	}
	if imaging.Check(m.common.Schema) == nil {
		if err := c.openExtractor(device, m); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Classify classifies each row.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	if c.common.Regression() {
		return c.regress(ctx, x)
	}
	found := model.NewClassification(x, len(c.common.Classes))
	if err := c.resident.OverlapScaled(ctx, &c.common, x, len(c.common.Classes), func(ctx context.Context, resident kernel.MLP, first int, batch model.Patterns) error {
		return resident.Predict(ctx, batch.Values, found.Probabilities.Slice(first, first+batch.Rows).Values)
	}, func(first, rows int) error {
		model.Decide(found, first, rows)
		if i := slices.IndexFunc(found.Confidences[first:][:rows], func(p float32) bool { return !(p > 0) }); i >= 0 {
			return overflow(first + i)
		}
		return nil
	}); err != nil {
		return Result{}, err
	}
	return Result{Classification: found}, nil
}

func overflow(row int) error {
	return invalid.Errorf("row %d is so far from the training data that the net's sums overflow", row+1)
}

func (c *Classifier) regress(ctx context.Context, x nets.Matrix) (Result, error) {
	if err := model.CheckMatrix(x, c.common.Features); err != nil {
		return Result{}, err
	}
	count := len(c.targets)
	outputs, values := make([]float32, x.Rows*count), model.NewColumns(count, x.Rows)
	if err := c.resident.OverlapScaled(ctx, &c.common, x, count, func(ctx context.Context, resident kernel.MLP, first int, batch model.Patterns) error {
		return resident.Predict(ctx, batch.Values, outputs[first*count:][:batch.Rows*count])
	}, func(first, rows int) error {
		for i := first; i < first+rows; i++ {
			for t, z := range outputs[i*count:][:count] {
				if !scaling.Finite(z) {
					return overflow(i)
				}
				values[t][i] = c.targets[t].Invert(z)
			}
		}
		return nil
	}); err != nil {
		return Result{}, err
	}
	return Result{Values: values}, nil
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() {
	c.extractor.Close()
	c.resident.Close()
}
