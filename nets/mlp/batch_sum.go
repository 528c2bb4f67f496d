package mlp

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/stream"
)

// batchSum walks an epoch's rows, on every rank alike. It adds up the gradient of this rank's own, and where
// a batch ends it adds the other ranks' and takes the step.
type batchSum struct {
	training kernel.MLPTraining
	ranks    ranks.Group
	stepper  kernel.MLPStepper
	mostRows int // in a call
	place    int // in the epoch
	sums     []float64
	mean     []float32
	gathered []float32
}

func newBatchSum(backend kernel.Backend, training kernel.MLPTraining, state kernel.MLPState, group ranks.Group, blockRows int) (_ *batchSum, err error) {
	b := &batchSum{training: training, ranks: group, mostRows: min(training.Batch, blockRows), sums: make([]float64, len(state.Weights)), mean: make([]float32, len(state.Weights))}
	training.Batch = b.mostRows
	b.stepper, err = backend.NewMLPStepper(training, state)
	return b, err
}

// left is the number of rows to the end of the batch.
func (b *batchSum) left() int {
	return min(b.training.Batch-b.place%b.training.Batch, b.training.Rows-b.place)
}

// add adds the epoch's next rows, which all lie in one batch. examples holds those of them that belong to this rank.
func (b *batchSum) add(ctx context.Context, rows int, examples []float32, losses []float64) error {
	for part := range slices.Chunk(examples, b.mostRows*b.training.ExampleStride()) {
		if err := b.stepper.AddGradient(ctx, part, b.sums, losses); err != nil {
			return err
		}
	}
	ends, batchRows := rows == b.left(), b.place%b.training.Batch+rows
	b.place = (b.place + rows) % b.training.Rows
	if !ends {
		return nil
	}
	if err := b.ranks.AllReduce(b.sums); err != nil {
		return err
	}
	for i, sum := range b.sums {
		b.mean[i], b.sums[i] = float32(sum/float64(batchRows)), 0
	}
	return b.stepper.Step(ctx, b.mean)
}

// addRun adds a number of consecutive rows, which may span batches. examples is nil when they belong to other ranks.
func (b *batchSum) addRun(ctx context.Context, rows int, examples []float32, losses []float64) (err error) {
	for rows > 0 && err == nil {
		count := min(rows, b.left())
		values := min(len(examples), count*b.training.ExampleStride())
		err, rows, examples = b.add(ctx, count, examples[:values], losses), rows-count, examples[values:]
	}
	return err
}

// addInOrder takes a whole epoch.
func (b *batchSum) addInOrder(ctx context.Context, table *stream.Table[float32], losses []float64) error {
	if err := b.addRun(ctx, table.First, nil, losses); err != nil {
		return err
	}
	if err := table.Each(ctx, func(_ int, rows []float32) error { return b.addRun(ctx, len(rows)/table.Width, rows, losses) }); err != nil {
		return err
	}
	return b.addRun(ctx, table.Rows-table.First-table.Own, nil, losses)
}

func (b *batchSum) addShuffled(ctx context.Context, w stream.ShuffleBuffer[float32], losses []float64) (err error) {
	stride := b.training.ExampleStride()
	for order := w.Order; len(order) > 0 && err == nil; {
		count := min(len(order), b.left(), b.mostRows)
		b.gathered = b.gathered[:0]
		for _, row := range order[:count] {
			if row >= 0 {
				b.gathered = append(b.gathered, w.Values[int(row)*stride:][:stride]...)
			}
		}
		err, order = b.add(ctx, count, b.gathered, losses), order[count:]
	}
	return err
}
