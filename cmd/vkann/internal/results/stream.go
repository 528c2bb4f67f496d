// Package results streams input through a model and writes what comes out:
// tables, arrays, FCS files and class maps.
package results

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
	"github.com/vkann/vkann/nets/metrics"
	"github.com/vkann/vkann/nets/models"
)

// Part is a batch with its prediction. Winners and Scores have an entry for each row, which is 0 if the model gives none.
type Part struct {
	dataset.Batch
	nets.Prediction
	// Answers holds the labels that a learner gave, since its classes change as it goes. It is otherwise nil.
	Answers []string
	groups  []int32 // by the legend's grouping, which the writer applies
}

// Data gives the part's rows, with their labels or targets.
func (p Part) Data() nets.Data {
	return nets.Data{Matrix: p.Matrix, Labels: p.Labels, Targets: p.Targets}
}

// numbered is Data with each row's place in the input, and its identifiers. First counts the rows before the part.
func (p Part) numbered(first int) nets.Data {
	data := p.Data()
	for row := range max(p.Rows, len(p.Absent)) {
		if p.Absent == nil || !p.Absent[row] {
			data.RowNumbers = append(data.RowNumbers, row)
		}
	}
	for _, id := range p.IDs {
		kept := nets.IDColumn{Name: id.Name}
		for _, row := range data.RowNumbers {
			kept.Cells = append(kept.Cells, id.Cells[row])
		}
		data.IDs = append(data.IDs, kept)
	}
	for i := range data.RowNumbers {
		data.RowNumbers[i] += first
	}
	return data
}

// keepFirst cuts a table's part down to its first n rows with data.
func (p *Part) keepFirst(n int) {
	p.Matrix = p.Slice(0, n)
	for i, absent := range p.Absent {
		if absent {
			continue
		}
		if n == 0 {
			p.Absent = p.Absent[:i]
			return
		}
		n--
	}
}

// Answerer fills in the prediction of a part. If it fails, it cuts the part down to the rows that have an answer.
type Answerer func(context.Context, *Part) error

// Classifying answers with a classifier.
func Classifying(classifier *models.BulkClassifier) Answerer {
	return func(ctx context.Context, part *Part) (err error) {
		if part.Pattern == nets.Pixel {
			part.Prediction, err = classifier.ClassifyPixels(ctx, part.Matrix)
		} else {
			part.Prediction, err = classifier.Classify(ctx, part.Matrix)
		}
		if err != nil {
			part.keepFirst(0)
		}
		return err
	}
}

// Learning gives the answers that the model would have given just before each row, and learns the row.
func Learning(learner *models.Learner, scoring metrics.Scoring) Answerer {
	next := 0
	return func(ctx context.Context, part *Part) error {
		first := next
		next += max(part.Rows, len(part.Absent))
		if part.Rows == 0 {
			return nil
		}
		learned, err := learner.Learn(ctx, part.numbered(first))
		part.Prediction, part.Answers = learned.Prediction, learned.Labels
		if err != nil {
			part.keepFirst(len(learned.New))
		}
		for row, isNew := range learned.New {
			if isNew && scoring == metrics.Match { // no category resonated
				part.Winners[row] = -1
			}
		}
		return err
	}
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

// Stream reads, answers and consumes at the same time, with a few batches in flight. A step that fails stops only the steps
// before it, so every row that came before a bad one is answered, and every answer is consumed, even after an interrupt.
func Stream(ctx context.Context, reader *dataset.Reader, answer Answerer, consume func(Part) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	read, predicted := make(chan Part, 1), make(chan Part, 1)
	var steps sync.WaitGroup
	var readErr, answerErr, consumeErr error
	steps.Go(func() {
		defer close(read)
		readErr = readParts(ctx, reader, read)
	})
	steps.Go(func() {
		defer close(predicted)
		defer stop()
		answerErr = answerParts(ctx, answer, read, predicted)
	})
	for part := range predicted {
		if consumeErr == nil {
			consumeErr = consume(part)
		}
		if consumeErr != nil {
			stop()
		}
	}
	steps.Wait()
	return cmp.Or(consumeErr, answerErr, readErr) // a later step's error is about an earlier row
}

func readParts(ctx context.Context, reader *dataset.Reader, read chan<- Part) error {
	for {
		batch, err := reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case read <- Part{Batch: batch}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func answerParts(ctx context.Context, answer Answerer, read <-chan Part, predicted chan<- Part) error {
	for part := range read {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := answer(ctx, &part)
		if part.Winners == nil {
			part.Winners = make([]int32, part.Rows)
		}
		if part.Scores == nil {
			part.Scores = make([]float32, part.Rows)
		}
		if err == nil || part.Rows > 0 {
			predicted <- part
		}
		if err != nil {
			return err
		}
	}
	return nil
}
