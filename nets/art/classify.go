package art

import (
	"context"
	"slices"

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

// Classifier keeps a model's weights on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	config   kernel.ARTConfig
	resident model.Resident[kernel.ARTClassifier]
	encoders [2]*encoder
	matches  [2][]kernel.Match
}

// NewClassifier puts the model on a device. With vigilance 0, every row gets its nearest category.
func (m *Model) NewClassifier(device *nets.Device, vigilance float64) (*Classifier, error) {
	if err := checkVigilance(vigilance); err != nil {
		return nil, err
	}
	c := &Classifier{config: m.kernelConfig(vigilance), encoders: [2]*encoder{m.newEncoder(), m.newEncoder()}}
	if err := c.resident.Open(device, m.Len(), func(backend kernel.Backend) (kernel.ARTClassifier, error) {
		return backend.NewARTClassifier(c.config, m.boxes)
	}); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify finds each row's category.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (result Result, err error) {
	inputNorm := float64(c.config.InputNorm())
	var patterns [2][]int32
	var clamped [2]int
	err = c.resident.Overlap(ctx, x, c.config.Features, c.config.Stride(), func(slot, first, rows int) (err error) {
		patterns[slot], clamped[slot], err = c.encoders[slot].encode(ctx, x, rows, model.From(first))
		return err
	}, func(ctx context.Context, resident kernel.ARTClassifier, slot, first, rows int) error {
		c.matches[slot] = slices.Grow(c.matches[slot][:0], rows)[:rows]
		if first == 0 {
			result = Result{Categories: make([]int32, x.Rows), Matches: make([]float32, x.Rows)}
		}
		result.Clamped += clamped[slot]
		return resident.Classify(ctx, patterns[slot], c.matches[slot])
	}, func(slot, first, _ int) error {
		for i, match := range c.matches[slot] {
			result.Categories[first+i] = match.Category
			if match.Category >= 0 {
				result.Matches[first+i] = float32(1 - float64(match.Span)/inputNorm)
			}
		}
		return nil
	})
	return result, err
}

// ClampedByRow splits [Result.Clamped] among the rows of x. It is nil unless x has the model's features.
func (c *Classifier) ClampedByRow(x nets.Matrix) []int {
	e := c.encoders[0]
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
func (c *Classifier) Close() { c.resident.Close() }
