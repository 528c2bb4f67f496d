package models

import (
	"context"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Learner is the Learner of any kind that has one. It is safe for concurrent use, and calls take turns.
type Learner struct {
	kindLearner
	model func(context.Context) (nets.Predictor, error)
}

type kindLearner interface {
	// Learn answers each row, and then learns it.
	Learn(context.Context, nets.Data) (nets.Learned, error)
	// Close frees what the learner holds on its device. Its models stay usable.
	Close() error
}

// NewLearner starts from a model, which stays as it is.
func NewLearner(device *nets.Device, m nets.Predictor) (*Learner, error) {
	kind, err := KindNamed(m.Kind())
	if err != nil {
		return nil, err
	}
	if !kind.LearnsRowByRow() {
		return nil, model.Refuse("%s cannot learn row by row; %s can", kind.Name, KindsThat(Kind.LearnsRowByRow))
	}
	return kind.learner(m, device)
}

// Model returns the model so far. Until more rows are learned, it returns the same one.
func (l *Learner) Model(ctx context.Context) (nets.Predictor, error) { return l.model(ctx) }

// learnRows gives the model that results from learning data row by row.
func learnRows(ctx context.Context, device *nets.Device, m nets.Predictor, data nets.Data) (nets.Predictor, error) {
	l, err := NewLearner(device, m)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	if _, err := l.Learn(ctx, data); err != nil {
		return nil, err
	}
	return l.Model(ctx)
}

// learnerFrom lets the table hold a kind's own NewLearner.
func learnerFrom[M nets.Predictor, L interface {
	kindLearner
	Model(context.Context) (M, error)
}](open func(M, *nets.Device) (L, error)) func(nets.Predictor, *nets.Device) (*Learner, error) {
	return func(m nets.Predictor, device *nets.Device) (*Learner, error) {
		l, err := withOwnType(open, m, device)
		if err != nil {
			return nil, err
		}
		return &Learner{l, func(ctx context.Context) (nets.Predictor, error) {
			latest, err := l.Model(ctx)
			if err != nil {
				return nil, err
			}
			return latest, nil
		}}, nil
	}
}
