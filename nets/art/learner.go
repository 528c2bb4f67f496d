package art

import (
	"context"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Learner learns rows as they come, with the result of one epoch over them in that order, bit for bit.
// It is safe for concurrent use, and calls take turns.
type Learner struct {
	learning model.Learning[Model]
	state    *Model // without its boxes, which the kernel has
	kernel   kernel.ARTLearner
	patterns scaler.Buffer[int32] // of the latest call
	// answering has the vigilance of the answers.
	answering kernel.ARTConfig
}

// NewLearner starts from nothing. Ranges has rows that span each feature's range, such as its least and its greatest
// value. They set the scaling and the schema, as [Train]'s data does, and are not learned.
func NewLearner(ctx context.Context, device *nets.Device, ranges nets.Data, config Config) (*Learner, error) {
	empty, _, err := newModel(ctx, device, ranges, &config)
	if err != nil {
		return nil, err
	}
	empty.epochs = 1
	return empty.NewLearner(device)
}

// NewLearner starts from the model, which stays as it is.
func (m *Model) NewLearner(device *nets.Device) (*Learner, error) {
	l := &Learner{state: m.with(kernel.Boxes{})}
	if err := l.learning.Open(device, &l.state.common); err != nil {
		return nil, err
	}
	l.answering, l.state.votes = m.kernelConfig(m.Vigilance()), model.Votes{}
	maps.Copy(l.state.votes, m.votes)
	if err := l.load(m.boxes); err != nil {
		return nil, err
	}
	return l, nil
}

// with returns a model that has other boxes, and shares nothing else that learning changes.
func (m *Model) with(boxes kernel.Boxes) *Model {
	return &Model{
		common: m.common, config: m.config, grid: m.grid, epochs: m.epochs,
		boxes: boxes, patterns: slices.Clone(m.patterns), votes: maps.Clone(m.votes), classes: slices.Clone(m.classes),
	}
}

func (l *Learner) load(boxes kernel.Boxes) error {
	loaded, err := l.learning.Backend.NewARTLearner(l.state.kernelConfig(l.state.config.Vigilance), boxes)
	if err != nil {
		return err
	}
	if l.kernel != nil {
		l.kernel.Close()
	}
	l.kernel = loaded
	return nil
}

// Learn answers each row as [Model.Classify] would, and then learns it. ARTMAP only answers a row without a label.
// Values outside the scaling range are clamped.
func (l *Learner) Learn(ctx context.Context, data nets.Data) (nets.Learned, error) {
	prepare := func(scaling *nets.Scaling) error {
		l.patterns.Scaler = scaler.OnGrid(model.ScalingView(scaling), l.state.stride(), l.state.grid)
		return l.patterns.FromHost(ctx, model.View(data.Matrix), scaler.RowRange(0, data.Rows))
	}
	return l.learning.Learn(ctx, &data, prepare, func(ctx context.Context, row int, to *nets.Learned) error {
		m, match := l.state, make([]kernel.Match, 1)
		to.Clamped = l.patterns.Clamped
		if err := l.kernel.Search(ctx, l.patterns.Pattern(row), l.answering.MaxSpan, match); err != nil {
			return err
		}
		if match[0].Category >= 0 {
			to.Labels[row], to.Scores[row] = m.Label(int(match[0].Category)), float32(1-float64(match[0].Span)/float64(l.answering.InputNorm()))
		}
		class, moved := l.learning.Class(data, row)
		if err := l.renumber(moved); err != nil || m.config.Supervised && class < 0 {
			return err
		}
		if _, err := l.learning.Admit(data.Matrix, row, prepare); err != nil {
			return err
		}
		before := len(m.patterns)
		err := l.present(ctx, l.patterns.Pattern(row), class, to.Winners[row:row+1])
		to.New[row], to.Clamped = len(m.patterns) > before, l.patterns.Clamped
		return err
	})
}

// renumber makes room for a new class.
func (l *Learner) renumber(moved []int32) error {
	if len(moved) == 0 {
		return nil
	}
	m := l.state
	m.votes, m.classes = m.votes.Renumbered(moved), model.Renumbered(m.classes, moved)
	if !m.config.Supervised {
		return nil
	}
	boxes, err := l.kernel.Boxes()
	if err != nil {
		return err
	}
	boxes.Labels = m.classes
	return l.load(boxes)
}

func (l *Learner) present(ctx context.Context, pattern []int32, class int32, winners []int32) error {
	m := l.state
	var labels []int32
	if m.config.Supervised {
		labels = []int32{class}
	}
	if err := l.kernel.Learn(ctx, kernel.OnHost(pattern), labels, winners); err != nil || winners[0] < 0 {
		return err
	}
	winner := winners[0]
	if int(winner) == len(m.patterns) {
		m.patterns, m.classes = append(m.patterns, 0), append(m.classes, class)
	}
	m.patterns[winner]++
	if class >= 0 && !m.config.Supervised {
		m.classes[winner] = m.votes.Add(model.Vote{Unit: winner, Class: class}, m.classes[winner])
	}
	return nil
}

// Model returns a copy of the categories so far. Until more rows are learned, it returns the same one.
func (l *Learner) Model(context.Context) (*Model, error) {
	return l.learning.Model(func() (*Model, error) {
		boxes, err := l.kernel.Boxes()
		switch {
		case err != nil:
			return nil, err
		case boxes.Len() == 0:
			return nil, model.ErrNothingLearned
		}
		return l.state.with(boxes), nil
	})
}

// Close frees what the learner holds on its device. Its models stay usable.
func (l *Learner) Close() error { return l.learning.Close(func() { l.kernel.Close() }) }
