package art

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's category and its match |I∧w|/|I|, without learning. ARTMAP's winner is the category's class.
// The match is 0 where no category resonates.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// Vigilance returns the ρ that the model classifies with. Unless [Model.WithVigilance] has set it, that is Fuzzy ART's
// vigilance in training, and 0 for ARTMAP, which therefore always gives the nearest category.
func (m *Model) Vigilance() float64 {
	switch {
	case m.vigilance != nil:
		return *m.vigilance
	case m.config.Supervised:
		return 0
	}
	return m.config.Vigilance
}

// WithVigilance returns a model that classifies with another ρ, which is not saved with it. With 0, every row gets its nearest category.
func (m *Model) WithVigilance(vigilance float64) (*Model, error) {
	if err := checkVigilance(vigilance); err != nil {
		return nil, err
	}
	other := m.with(m.boxes)
	other.vigilance = &vigilance
	return other, nil
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	config     kernel.ARTConfig
	scaler     *scaler.Scaler[int32]
	shape      model.Shape
	supervised bool
	classes    []int32 // of each category
	batcher    model.Batcher[kernel.ARTClassifier, int32, []kernel.Match]
}

type batch = model.Batch[kernel.ARTClassifier, int32, []kernel.Match]

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{config: m.kernelConfig(m.Vigilance()), scaler: m.newScaler(m.stride()), supervised: m.config.Supervised, classes: m.classes}
	c.shape = model.Shape{Scores: true, Clusters: true, Classes: len(m.common.Classes) > 0}
	if err := c.batcher.Open(device, c.scaler, m.Len(), func(backend kernel.Backend) (kernel.ARTClassifier, error) {
		return backend.NewARTClassifier(c.config, m.boxes)
	}); err != nil {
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
	return c.batcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error {
		result.Winners = result.Clusters
		if c.supervised {
			result.Winners = result.Classes
		}
		inputNorm := float64(c.config.InputNorm())
		return c.batcher.Run(ctx, x, 0, func(b *batch) error {
			b.Scratch = parallel.Scratch(b.Scratch, b.Rows)
			result.Clamped += b.Patterns.Clamped
			return b.Kernel.Classify(ctx, b.Patterns.Input, b.Scratch, b.Pending)
		}, func(b *batch) error {
			categories, matches := result.Clusters[b.First:][:b.Rows], result.Scores[b.First:][:b.Rows]
			for i, match := range b.Scratch {
				categories[i], matches[i] = match.Category, 0
				if match.Category >= 0 {
					matches[i] = float32(1 - float64(match.Span)/inputNorm)
				}
			}
			if c.shape.Classes {
				model.LookUp(result.Classes[b.First:][:b.Rows], c.classes, categories)
			}
			return nil
		})
	})
}

// ClampedByRow splits a prediction's Clamped among the rows of x. It is nil unless x is in memory, and has the model's features.
func (c *Classifier) ClampedByRow(x nets.Matrix) []int {
	if c.scaler == nil || model.CheckMatrix(x, c.config.Features) != nil {
		return nil
	}
	counts, pattern := make([]int, x.Rows), scaler.Buffer[int32]{Scaler: c.scaler}
	for i := range counts {
		_ = pattern.FromHost(context.Background(), model.View(x), scaler.RowRange(i, 1)) // a row that Classify refuses counts as 0
		counts[i] = pattern.Clamped
	}
	return counts
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.batcher.Close() }
