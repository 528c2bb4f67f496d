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

// Classifier keeps a model on a device until it is closed. Concurrent calls run side by side on cpu, and elsewhere take turns.
type Classifier struct {
	common    model.Common
	targets   []model.TargetScale
	batcher   model.Batcher[kernel.MLP, []float32] // with a regression's outputs
	extractor model.Resident[*imaging.Extractor]   // for a model of pixels
	fused     bool                                 // the extractor has the nets
	pixels    []kernel.PixelClass
}

type batch = model.Batch[kernel.MLP, []float32]

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{common: m.common, targets: m.targets}
	if err := c.batcher.Open(device, m.common, m.Len(), func(backend kernel.Backend) (kernel.MLP, error) {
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
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto is Classify into a result, whose slices it overwrites if they have room. On cpu, calls for a few rows
// allocate nothing after the first few. Each goroutine needs a result of its own. After an error, its contents mean nothing.
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	if err := c.batcher.Check(x, result != nil); err != nil {
		return err
	}
	found := model.ResizeClassification(result.Classification, x.Rows, len(c.common.Classes))
	*result = Result{found, model.ResizeColumns(result.Values, len(c.targets), x.Rows)}
	if c.common.Regression() {
		return c.regress(ctx, x, result.Values)
	}
	return c.batcher.Run(ctx, x, len(c.common.Classes), func(ctx context.Context, b *batch) error {
		return b.Kernel.Predict(ctx, b.Scaled.Values, found.Probabilities.Slice(b.First, b.First+b.Rows).Values)
	}, func(b *batch) error {
		model.Decide(found, b.First, b.Rows)
		if i := slices.IndexFunc(found.Confidences[b.First:][:b.Rows], func(p float32) bool { return !(p > 0) }); i >= 0 {
			return overflow(b.First + i)
		}
		return nil
	})
}

func overflow(row int) error {
	return invalid.Errorf("row %d is so far from the training data that the net's sums overflow", row+1)
}

func (c *Classifier) regress(ctx context.Context, x nets.Matrix, values model.Columns) error {
	count := len(c.targets)
	return c.batcher.Run(ctx, x, count, func(ctx context.Context, b *batch) error {
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows*count)
		return b.Kernel.Predict(ctx, b.Scaled.Values, b.Scratch)
	}, func(b *batch) error {
		for i := range b.Rows {
			for t, z := range b.Scratch[i*count:][:count] {
				if !scaling.Finite(z) {
					return overflow(b.First + i)
				}
				values[t][b.First+i] = c.targets[t].Invert(z)
			}
		}
		return nil
	})
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() {
	c.extractor.Close()
	c.batcher.Close()
}
