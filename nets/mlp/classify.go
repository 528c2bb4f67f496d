package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/imaging"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's class and probabilities, or a regression's values. Under [Squared] loss,
// the probabilities are the outputs over their sum.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	common    model.Common
	shape     model.Shape
	targets   []model.TargetScale
	batcher   model.Batcher[kernel.MLP, float32, []float32] // with a regression's outputs
	extractor model.Resident[*imaging.Extractor]            // for a model of pixels
	fused     bool                                          // the extractor has the nets
	pixels    []kernel.PixelClass
}

type batch = model.Batch[kernel.MLP, float32, []float32]

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{common: m.common, shape: m.common.ClassifierShape(), targets: m.targets}
	if err := c.batcher.Open(device, m.common.Scaler(false), m.Len(), func(backend kernel.Backend) (kernel.MLP, error) {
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

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.batcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error {
		if c.common.Regression() {
			return c.regress(ctx, x, result.Values)
		}
		return c.batcher.Run(ctx, x, len(c.common.Classes), func(b *batch) error {
			return b.Kernel.Predict(ctx, b.Patterns.Input, result.Probabilities.Slice(b.First, b.First+b.Rows).Values, b.Pending)
		}, func(b *batch) error {
			model.Decide(result, b.First, b.Rows)
			if i := slices.IndexFunc(result.Scores[b.First:][:b.Rows], func(p float32) bool { return !(p > 0) }); i >= 0 {
				return overflow(b.First + i)
			}
			return nil
		})
	})
}

func overflow(row int) error {
	return invalid.Errorf("row %d is so far from the training data that the net's sums overflow", row+1)
}

func (c *Classifier) regress(ctx context.Context, x nets.Matrix, values model.Columns) error {
	count := len(c.targets)
	return c.batcher.Run(ctx, x, count, func(b *batch) error {
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows*count)
		return b.Kernel.Predict(ctx, b.Patterns.Input, b.Scratch, b.Pending)
	}, func(b *batch) error {
		for i := range b.Rows {
			for t, z := range b.Scratch[i*count:][:count] {
				if !scaler.Finite(z) {
					return overflow(b.First + i)
				}
				values[t][b.First+i] = c.targets[t].Invert(z)
			}
		}
		return nil
	})
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error {
	c.extractor.Close()
	return c.batcher.Close()
}
