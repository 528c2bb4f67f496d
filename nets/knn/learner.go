package knn

import (
	"context"
	"slices"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Learner answers and keeps rows as they come. It is safe for concurrent use, and calls take turns.
type Learner struct {
	learning model.StoredLearning[Model, *Classifier]
	config   Config
}

// NewLearner starts from nothing. Ranges has rows that span each feature's range, such as its least and its greatest
// value. They set the scaling and the schema, as [Train]'s data does, and are not learned.
func NewLearner(ctx context.Context, device *nets.Device, ranges nets.Data, config Config) (*Learner, error) {
	empty, err := begin(ctx, device, ranges, &config)
	if err != nil {
		return nil, err
	}
	return (&Model{stored: empty, config: config}).NewLearner(device)
}

// NewLearner starts from the model, which stays as it is.
func (m *Model) NewLearner(device *nets.Device) (*Learner, error) {
	l := &Learner{config: m.config}
	if err := l.learning.Open(device, m.stored, func(s model.Stored) (*Classifier, error) {
		return (&Model{stored: s, config: Config{K: min(l.config.K, s.Patterns.Rows)}}).NewClassifier(device)
	}); err != nil {
		return nil, err
	}
	return l, nil
}

// Learn answers each row from those before it, or from all while there are fewer than k, and then keeps it.
// A row without the label or targets that the others have is only answered.
func (l *Learner) Learn(ctx context.Context, data nets.Data) (nets.Learned, error) {
	return l.learning.Learn(ctx, data, l.answer)
}

// answer searches the nearest of the older rows again, with the recent ones, which keeps the order exact.
func (l *Learner) answer(ctx context.Context, x nets.Matrix, row int, to *nets.Learned) error {
	var older []int
	if l.learning.OlderRows > 0 {
		nearest, _, err := l.learning.Older.Neighbors(ctx, x, min(l.config.K, l.learning.OlderRows))
		if err != nil {
			return err
		}
		for _, neighbor := range slices.Sorted(slices.Values(nearest)) {
			older = append(older, int(neighbor))
		}
	}
	return l.learning.WithRecent(older, func(c *Classifier, rows []int, classes []string) error {
		result, err := c.Classify(ctx, x)
		if err != nil {
			return err
		}
		to.Winners[row], to.Scores[row] = int32(rows[result.Neighbors[0]]), result.NeighborDistances[0]
		if len(classes) > 0 {
			to.Labels[row], to.Scores[row] = classes[result.Classes[0]], result.Scores[0]
		}
		for t, values := range result.Values {
			to.Values[t][row] = values[0]
		}
		return nil
	})
}

// Model returns a model of all rows so far, which shares their memory. It needs k of them.
func (l *Learner) Model(context.Context) (*Model, error) {
	return l.learning.Model(func() (*Model, error) { return newModel(l.learning.Stored(), l.config) })
}

// Close frees what the learner holds on its device. Its models stay usable.
func (l *Learner) Close() error { return l.learning.Close() }
