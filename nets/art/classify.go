package art

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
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
	encoder    *encoder
	shape      model.Shape
	supervised bool
	classes    []int32 // of each category
	batcher    model.Batcher[kernel.ARTClassifier, scratch]
}

type scratch struct {
	encoded
	matches []kernel.Match
}

type batch = model.Batch[kernel.ARTClassifier, scratch]

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{config: m.kernelConfig(m.Vigilance()), encoder: m.newEncoder(), supervised: m.config.Supervised, classes: m.classes}
	c.shape = model.Shape{Scores: true, Clusters: true, Classes: len(m.common.Classes) > 0}
	c.batcher.Grid = m.grid
	c.batcher.Prepare = func(ctx context.Context, s *scratch, x nets.Matrix, first, rows int) error {
		return c.encoder.encodeFrom(ctx, &s.encoded, x, first, rows)
	}
	if err := c.batcher.Open(device, m.common, m.Len(), func(backend kernel.Backend) (kernel.ARTClassifier, error) {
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
	if err := c.batcher.Check(x, result != nil); err != nil {
		return err
	}
	c.shape.Resize(result, x.Rows)
	result.Winners = result.Clusters
	if c.supervised {
		result.Winners = result.Classes
	}
	inputNorm := float64(c.config.InputNorm())
	return c.batcher.Run(ctx, x, 0, func(ctx context.Context, b *batch) error {
		b.Scratch.matches = parallel.Scratch(b.Scratch.matches, b.Rows)
		if b.Resident != nil {
			result.Clamped += b.Clamped
			return b.Kernel.Classify(ctx, nil, b.Scratch.matches)
		}
		result.Clamped += b.Scratch.clamped
		return b.Kernel.Classify(ctx, b.Scratch.patterns, b.Scratch.matches)
	}, func(b *batch) error {
		categories, matches := result.Clusters[b.First:][:b.Rows], result.Scores[b.First:][:b.Rows]
		for i, match := range b.Scratch.matches {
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
}

// ClampedByRow splits a prediction's Clamped among the rows of x. It is nil unless x is on the host, and has the model's features.
func (c *Classifier) ClampedByRow(x nets.Matrix) []int {
	e := c.encoder
	if e == nil || model.CheckMatrix(x, c.config.Features) != nil {
		return nil
	}
	counts, pattern, rows := make([]int, x.Rows), make([]int32, e.stride), scaling.NewRows(e.scaling, x)
	for i := range counts {
		row, offsets := rows.At(i)
		counts[i], _ = e.encodeRow(pattern, row, offsets)
	}
	return counts
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.batcher.Close() }
