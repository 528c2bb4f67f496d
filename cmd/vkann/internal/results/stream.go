// Package results streams input through a model and writes what comes out:
// tables, arrays, class maps and measures.
package results

import (
	"context"
	"errors"
	"io"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets/dataset"
)

// Part is a batch with its prediction.
type Part struct {
	dataset.Batch
	trained.Prediction
}

// noData is the winner of a skipped row or a transparent pixel.
const noData = -2

// outcomes yields a winner and a score for every row of the input, absent ones included.
func (p Part) outcomes() iter.Seq2[int32, float32] {
	return func(yield func(int32, float32) bool) {
		next := 0
		for row := range max(p.Rows, len(p.Absent)) {
			winner, score := int32(noData), float32(0)
			if p.Absent == nil || !p.Absent[row] {
				winner, score = p.Winners[next], p.Scores[next]
				next++
			}
			if !yield(winner, score) {
				return
			}
		}
	}
}

// Stream reads, predicts and consumes at the same time, with a few batches in flight.
func Stream(ctx context.Context, reader *dataset.Reader, predictor trained.Predictor, consume func(Part) error) error {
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
		for part := range read {
			if part.Prediction, err = predictor.Predict(ctx, part.Matrix); err != nil {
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
