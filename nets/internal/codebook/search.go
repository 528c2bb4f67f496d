package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Searcher keeps a codebook on a device.
type Searcher struct {
	model.Batcher[kernel.SOM, float32, []kernel.Nearest]
	metric kernel.Metric
}

// Open puts the codebook on a device.
func (s *Searcher) Open(device *nets.Device, c *Codebook, config kernel.SOMConfig) error {
	s.metric = config.Metric
	return s.Batcher.Open(device, c.Scaler(true), c.Weights.Rows, func(backend kernel.Backend) (kernel.SOM, error) {
		return backend.NewSOM(config, c.Weights.Values)
	})
}

// Search passes the winners of a checked matrix's rows to use, a batch at a time. winnersOnly is as for the kernel.
func (s *Searcher) Search(ctx context.Context, x nets.Matrix, winnersOnly bool, use func(first int, found []kernel.Nearest)) error {
	return s.Run(ctx, x, 3, func(b *model.Batch[kernel.SOM, float32, []kernel.Nearest]) error {
		gaps, err := FindGaps(x, b.Patterns.Values, s.metric)
		if err != nil {
			return err
		}
		b.Kernel.SetGaps(gaps)
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows)
		err = b.Kernel.Search(ctx, b.Patterns.Input, winnersOnly, b.Scratch)
		if err == nil {
			use(b.First, b.Scratch)
		}
		return err
	}, nil)
}

// EachWinner gives this rank's winners, a block at a time, with the number of its first row.
type EachWinner func(use func(first int, found []kernel.Nearest)) error

// Nearest finds each row's winner among weights that are not on the device yet. Rows that
// come in one block are searched only once, and others again for each call of the result.
func Nearest(ctx context.Context, backend kernel.Backend, metric kernel.Metric, weights model.Patterns, rows Rows) EachWinner {
	var found []kernel.Nearest
	return func(use func(int, []kernel.Nearest)) error {
		if len(found) == rows.Len {
			use(0, found)
			return nil
		}
		resident, err := Open(backend, NoNeighborhood(weights.Rows, weights.Features, metric), weights, rows)
		if err != nil {
			return err
		}
		defer resident.Close()
		return rows.each(ctx, func(first int, block Block) error {
			block.Values, found = rows.filled(block.Values), make([]kernel.Nearest, block.Len)
			err := resident.Search(ctx, block.Input, true, found)
			if err == nil {
				use(first, found)
			}
			return err
		})
	}
}
