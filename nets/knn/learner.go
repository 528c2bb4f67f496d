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
		return (&Model{stored: s, config: l.config}).NewClassifier(device)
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

// answer holds one election among the voters of the older rows and those of the recent ones.
func (l *Learner) answer(ctx context.Context, x nets.Matrix, row int, to *nets.Learned) error {
	var voters []voter
	var q query
	var space *space
	if err := l.learning.EachPart(func(c *Classifier, firstRow int) (err error) {
		var more []voter
		q, more, err = c.voters(ctx, x)
		for i := range more {
			more[i].row += int32(firstRow)
		}
		space, voters = c.space, c.space.merge(q, voters, more)
		return err
	}); err != nil || voters == nil {
		return err
	}
	to.Winners[row], to.Scores[row] = voters[0].row, float32(space.inMetric(float64(voters[0].distance)))
	stored := l.learning.Stored()
	shape, result := stored.ClassifierShape(), Result{}
	shape.Resize(&result, 1)
	b, _ := space.cut(q, voters, min(l.config.K, stored.Patterns.Rows), true)
	(&teller{space: space, stored: &stored, byDistance: l.config.Weights == Distance}).count(q, b, &result, 0)
	if shape.Classes {
		shape.Threshold.Apply(&result)
		to.Labels[row], to.Scores[row] = stored.Classes[result.Classes[0]], result.Scores[0]
	}
	for t, values := range result.Values {
		to.Values[t][row] = values[0]
	}
	return nil
}

// voters returns one checked row as a query, with those of the classifier's rows that would vote on it.
func (c *Classifier) voters(ctx context.Context, x nets.Matrix) (q query, voters []voter, _ error) {
	k := min(c.config.K, c.rows.Rows)
	err := c.batcher.Run(ctx, x, 2*k, func(b *batch) error {
		s := &b.Scratch
		s.Classifier, s.elections = c, []election{{k: k}}
		s.keep = func(asked query, b ballot) {
			q, voters = query{slices.Clone(asked.values), asked.zero}, slices.Clone(b.voters)
		}
		return s.run(ctx, b, k, &Result{})
	}, nil)
	return q, voters, err
}

// merge joins two lists of voters, each of which is nearest first. On a tie the older comes first.
func (s *space) merge(q query, older, recent []voter) (merged []voter) {
	for len(older) > 0 && len(recent) > 0 {
		if s.compare(q, recent[0].values, older[0].values, asStored) < 0 {
			merged, recent = append(merged, recent[0]), recent[1:]
		} else {
			merged, older = append(merged, older[0]), older[1:]
		}
	}
	return slices.Concat(merged, older, recent)
}

// Model returns a model of all rows so far, which shares their memory. It needs k of them.
func (l *Learner) Model(context.Context) (*Model, error) {
	return l.learning.Model(func() (*Model, error) { return newModel(l.learning.Stored(), l.config) })
}

// Close frees what the learner holds on its device. Its models stay usable.
func (l *Learner) Close() error { return l.learning.Close() }
