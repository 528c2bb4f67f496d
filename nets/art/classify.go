package art

import (
	"context"
	"errors"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/model"
	"github.com/vkann/vkann/nets"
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
// vigilance, or many calls, use a [Classifier].
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	classifier, err := m.NewClassifier(device, m.Vigilance())
	if err != nil {
		return Result{}, err
	}
	defer classifier.Close()
	return classifier.Classify(ctx, x)
}

// Vigilance returns the one that [Model.Classify] uses.
func (m *Model) Vigilance() float64 {
	if m.config.Supervised {
		return 0
	}
	return m.config.Vigilance
}

// Classifier keeps a model's weights on a device. Concurrent calls take turns.
type Classifier struct {
	config kernel.ARTConfig

	mu       sync.Mutex
	resident kernel.ARTClassifier // nil once closed
	encoder  *encoder
	matches  []kernel.Match
}

// classifyBatch is the number of values sent to the device at once.
const classifyBatch = 1 << 21

// NewClassifier puts the model on a device. With vigilance 0, every row gets its nearest category.
func (m *Model) NewClassifier(device *nets.Device, vigilance float64) (*Classifier, error) {
	backend, err := model.Backend(device)
	if err := errors.Join(err, checkVigilance(vigilance)); err != nil {
		return nil, err
	}
	if m.Len() == 0 {
		return nil, errors.New("the model was neither trained nor loaded")
	}
	c := &Classifier{config: m.kernelConfig(vigilance), encoder: m.newEncoder(classifyBatch)}
	if c.resident, err = backend.NewARTClassifier(c.config, m.boxes); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify finds each row's category.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resident == nil {
		return Result{}, errors.New("the classifier is closed")
	}
	if err := model.CheckMatrix(x, c.config.Features); err != nil {
		return Result{}, err
	}
	result := Result{Categories: make([]int32, x.Rows), Matches: make([]float32, x.Rows)}
	inputNorm := float64(c.config.InputNorm())
	for first := 0; first < x.Rows; first += c.encoder.batchRows {
		rows := min(c.encoder.batchRows, x.Rows-first)
		patterns, clamped, err := c.encoder.encode(ctx, x, rows, func(i int) int { return first + i })
		if err != nil {
			return Result{}, err
		}
		if len(c.matches) < rows {
			c.matches = make([]kernel.Match, rows)
		}
		if err := c.resident.Classify(ctx, patterns, c.matches[:rows]); err != nil {
			return Result{}, err
		}
		result.Clamped += clamped
		for i, match := range c.matches[:rows] {
			if result.Categories[first+i] = match.Category; match.Category >= 0 {
				result.Matches[first+i] = float32(1 - float64(match.Span)/inputNorm)
			}
		}
	}
	return result, nil
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resident != nil {
		c.resident.Close()
		c.resident = nil
	}
}
