package trained

import (
	"context"

	"github.com/vkann/vkann/nets"
)

// Learner is a predictor that learns each row after answering it.
type Learner struct {
	legend Legend
	learn  func(context.Context, nets.Data) (nets.Learned, error)
	// Model returns the same model until more rows are learned.
	Model func(context.Context) (nets.Predictor, error)
	close func() error
}

type netLearner[M nets.Predictor] interface {
	Learn(context.Context, nets.Data) (nets.Learned, error)
	Model(context.Context) (M, error)
	Close() error
}

// NewLearner adapts the learner that open makes from m.
func NewLearner[M nets.Predictor, L netLearner[M]](m Model, device *nets.Device, open func(*nets.Device) (L, error)) (*Learner, error) {
	l, err := open(device)
	if err != nil {
		return nil, err
	}
	return &Learner{m.Legend(), l.Learn, func(ctx context.Context) (nets.Predictor, error) { return l.Model(ctx) }, l.Close}, nil
}

// Close implements [Predictor].
func (l *Learner) Close() error { return l.close() }

// Predict implements [Predictor], for rows without labels.
func (l *Learner) Predict(ctx context.Context, x nets.Matrix) (Prediction, error) {
	return l.Learn(ctx, nets.Data{Matrix: x})
}

// Learn gives the answers that the model would have given just before each row.
func (l *Learner) Learn(ctx context.Context, data nets.Data) (Prediction, error) {
	if data.Rows == 0 {
		return Prediction{}, nil
	}
	learned, err := l.learn(ctx, data)
	p := Prediction{Winners: make([]int32, data.Rows), Scores: learned.Scores, Answers: learned.Labels, Estimates: learned.Values, Clamped: learned.Clamped}
	for row, winner := range learned.Winners {
		if p.Winners[row] = winner; learned.New[row] && l.legend.Scoring == Match { // no category resonated
			p.Winners[row] = -1
		}
	}
	for _, v := range learned.LogDensities {
		p.LogDensities = append(p.LogDensities, float32(v))
	}
	return p, err
}
