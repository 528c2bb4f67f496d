package art

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Result has an entry for each row.
type Result struct {
	// Categories holds the winners, with −1 where no category resonates. [Model.Label] names them.
	Categories []int32
	// Matches holds the winners' |I∧w|/|I|, with 0 where there is none.
	Matches []float32
	// Clamped counts the values that lay outside the scaling range.
	Clamped int
}

// Classify finds each row's category, without learning. Fuzzy ART uses the vigilance
// that it was trained with, and ARTMAP gives the nearest category. For another
// vigilance, use a [Classifier].
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, func(device *nets.Device) (*Classifier, error) { return m.NewClassifier(device, m.Vigilance()) }, x)
}

// Vigilance returns the ρ that [Model.Classify] uses.
func (m *Model) Vigilance() float64 {
	if m.config.Supervised {
		return 0
	}
	return m.config.Vigilance
}

// Predict implements [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Prediction, error) {
	result, err := m.Classify(ctx, device, x)
	p := nets.Prediction{Winners: result.Categories, Scores: result.Matches, Classes: m.common.ClassesOf(result.Categories, m.classes)}
	if m.config.Supervised {
		p.Winners = p.Classes
	}
	return p, err
}

// Classifier keeps a model's weights on a device until it is closed. Concurrent calls run side by side on cpu, and elsewhere take turns.
type Classifier struct {
	config  kernel.ARTConfig
	encoder *encoder
	batcher model.Batcher[kernel.ARTClassifier, scratch]
}

type scratch struct {
	encoded
	matches []kernel.Match
}

type batch = model.Batch[kernel.ARTClassifier, scratch]

// NewClassifier puts the model on a device. With vigilance 0, every row gets its nearest category.
func (m *Model) NewClassifier(device *nets.Device, vigilance float64) (*Classifier, error) {
	if err := checkVigilance(vigilance); err != nil {
		return nil, err
	}
	c := &Classifier{config: m.kernelConfig(vigilance), encoder: m.newEncoder()}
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

// Classify finds each row's category.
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
	*result = Result{Categories: model.Resize(result.Categories, x.Rows), Matches: model.Resize(result.Matches, x.Rows)}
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
		for i, match := range b.Scratch.matches {
			result.Categories[b.First+i], result.Matches[b.First+i] = match.Category, 0
			if match.Category >= 0 {
				result.Matches[b.First+i] = float32(1 - float64(match.Span)/inputNorm)
			}
		}
		return nil
	})
}

// ClampedByRow splits [Result.Clamped] among the rows of x. It is nil unless x is on the host, and has the model's features.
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

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.batcher.Close() }
