package mlp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/stream"
)

// streamTrainer is a kernel.MLPTrainer over a stream. One process hands whole blocks of batches to an ordinary
// trainer. A batch that spans blocks or ranks has its gradient summed by a [batchSum].
type streamTrainer struct {
	*streamedExamples
	run     *run
	backend kernel.Backend
	state   kernel.MLPState // unless sum has it
	sum     *batchSum
	kept    []float32
}

// order is nil, because the trainer has the table shuffle its rows.
func (*streamedExamples) order(*run, int, int) []int32 { return nil }

func (s *streamedExamples) newTrainer(r *run, backend kernel.Backend, state kernel.MLPState) (_ kernel.MLPTrainer, err error) {
	t := &streamTrainer{streamedExamples: s, run: r, backend: backend, state: state, kept: make([]float32, len(state.Weights))}
	most := t.trained.BlockRows()
	if r.shuffles() {
		most = t.trained.ShuffleRows()
	}
	if t.ranks.Size() > 1 || r.training.Batch > most {
		t.sum, err = newBatchSum(backend, r.training, state, t.ranks, t.trained.BlockRows())
	}
	return t, err
}

// Learn takes the order from the run.
func (t *streamTrainer) Learn(ctx context.Context, epochs int, _ []int32, losses []float64) (err error) {
	clear(losses)
	r := t.run
	for epoch := 0; epoch < epochs && err == nil; epoch++ {
		switch {
		case r.shuffles():
			err = t.trained.Shuffled(ctx, r.config.Seed, r.from.epochs+r.Epoch+epoch, r.training.Batch, func(w stream.ShuffleBuffer[float32]) error {
				if t.sum != nil {
					return t.sum.addShuffled(ctx, w, losses)
				}
				return t.learnBlock(ctx, w.Values, w.Order, losses)
			})
		case t.sum != nil:
			err = t.sum.addInOrder(ctx, t.trained, losses)
		default:
			err = t.trained.EachMultiple(ctx, r.training.Batch, func(_ int, rows []float32) error { return t.learnBlock(ctx, rows, nil, losses) })
		}
	}
	if err != nil {
		return err
	}
	floats.Scale(1/float64(epochs*r.training.Rows), losses)
	return t.ranks.AllReduce(losses)
}

// onBlock gives work a trainer of some examples, and adds up its losses.
func (t *streamTrainer) onBlock(examples []float32, losses []float64, work func(resident kernel.MLPTrainer, rows int, means []float64) error) error {
	training := t.run.training
	training.Rows = len(examples) / training.ExampleStride()
	training.Batch = min(training.Batch, training.Rows)
	resident, err := t.backend.NewMLPTrainer(training, kernel.OnHost(examples), t.state)
	if err != nil {
		return err
	}
	defer resident.Close()
	means := make([]float64, len(losses))
	err = work(resident, training.Rows, means)
	floats.AddScaled(losses, float64(training.Rows), means)
	return err
}

func (t *streamTrainer) learnBlock(ctx context.Context, examples []float32, order []int32, losses []float64) error {
	return t.onBlock(examples, losses, func(resident kernel.MLPTrainer, _ int, means []float64) (err error) {
		if err = resident.Learn(ctx, 1, order, means); err == nil {
			t.state, err = resident.State()
		}
		return err
	})
}

// Measure takes trained rows or held-out ones, and not both.
func (t *streamTrainer) Measure(ctx context.Context, first, count int, losses []float64) (err error) {
	if t.state, err = t.State(); err != nil {
		return err
	}
	clear(losses)
	table := t.trained
	if first >= table.Rows {
		table, first = t.held, first-table.Rows
	}
	if err := table.Each(ctx, func(start int, rows []float32) error {
		from, to := max(first, start)-start, min(first+count-start, len(rows)/table.Width)
		if to <= 0 {
			return stream.ErrStop
		} else if from >= to {
			return nil
		}
		return t.onBlock(rows[from*table.Width:to*table.Width], losses, func(resident kernel.MLPTrainer, rows int, means []float64) error {
			return resident.Measure(ctx, 0, rows, means)
		})
	}); err != nil {
		return err
	}
	floats.Scale(1/float64(count), losses)
	return t.ranks.AllReduce(losses)
}

func (t *streamTrainer) Keep(_ context.Context, chosen []bool) error {
	state, err := t.State()
	for net, size := 0, t.run.training.Parameters(); net < len(chosen) && err == nil; net++ {
		if chosen[net] {
			copy(t.kept[net*size:][:size], state.Weights[net*size:])
		}
	}
	return err
}

func (t *streamTrainer) Kept() ([]float32, error) { return slices.Clone(t.kept), nil }

func (t *streamTrainer) State() (kernel.MLPState, error) {
	if t.sum != nil {
		return t.sum.stepper.State()
	}
	return t.state, nil
}

func (t *streamTrainer) Close() {
	t.trained.Close()
	if t.sum != nil {
		t.sum.stepper.Close()
	}
}
