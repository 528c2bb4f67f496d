// Package results streams input through a model and writes what comes out:
// tables, arrays, class maps and measures.
package results

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// Part is a batch with its prediction.
type Part struct {
	dataset.Batch
	trained.Prediction
}

// noData is the winner of a skipped row or a transparent pixel.
const noData = -2

// everyRow gives a winner and a score for every row of the input, absent ones included.
func (p Part) everyRow() (winners []int32, scores []float32) {
	if p.Absent == nil {
		return p.Winners, p.Scores
	}
	winners, scores = make([]int32, len(p.Absent)), make([]float32, len(p.Absent))
	next := 0
	for row, absent := range p.Absent {
		winners[row] = noData
		if !absent {
			winners[row], scores[row] = p.Winners[next], p.Scores[next]
			next++
		}
	}
	return winners, scores
}

// Stream reads, predicts and consumes at the same time, with a few batches in flight. RowWork is the model's.
// With byColor, a picture's colours are predicted once each, and a part has only winners, scores and counts.
func Stream(ctx context.Context, reader *dataset.Reader, predictor trained.Predictor, rowWork float64, byColor bool, consume func(Part) error) error {
	group, ctx := errgroup.WithContext(ctx)
	read, predicted := make(chan Part, 1), make(chan Part, 1)
	send := func(to chan<- Part, part Part) error {
		select {
		case to <- part:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	group.Go(func() error {
		defer close(read)
		for {
			batch, err := reader.Next(ctx)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil {
				err = send(read, Part{Batch: batch})
			}
			if err != nil {
				return err
			}
		}
	})
	group.Go(func() (err error) {
		defer close(predicted)
		distinct := &distinctPredictor{Predictor: predictor, rowWork: rowWork}
		for part := range read {
			chosen := predictor
			if byColor && takesColors(part) {
				chosen = distinct
			}
			if part.Prediction, err = predict(ctx, chosen, part.Batch); err != nil {
				return err
			}
			if err := send(predicted, part); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for part := range predicted {
			if err := consume(part); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func predict(ctx context.Context, predictor trained.Predictor, batch dataset.Batch) (trained.Prediction, error) {
	if learner, learns := predictor.(*trained.Learner); learns {
		return learner.Learn(ctx, nets.Data{Matrix: batch.Matrix, Labels: batch.Labels, Targets: batch.Targets})
	}
	return predictor.Predict(ctx, batch.Matrix)
}
