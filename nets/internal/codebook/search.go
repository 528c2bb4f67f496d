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
	metric  kernel.Metric
	batcher model.Batcher[kernel.SOM, []kernel.Nearest]
}

// Open puts the codebook on a device.
func (s *Searcher) Open(device *nets.Device, c *Codebook, config kernel.SOMConfig) error {
	s.metric, s.batcher.TakesGaps = config.Metric, true
	return s.batcher.Open(device, c.Common, c.Weights.Rows, func(backend kernel.Backend) (kernel.SOM, error) {
		return backend.NewSOM(config, c.Weights.Values)
	})
}

// Check is as [model.Batcher.Check].
func (s *Searcher) Check(x nets.Matrix, hasResult bool) error { return s.batcher.Check(x, hasResult) }

// Search passes the winners of a checked matrix's rows to use, a batch at a time.
func (s *Searcher) Search(ctx context.Context, x nets.Matrix, use func(first int, found []kernel.Nearest)) error {
	return s.batcher.Run(ctx, x, 3, func(ctx context.Context, b *model.Batch[kernel.SOM, []kernel.Nearest]) error {
		gaps, err := findGaps(x, b.Scaled, s.metric)
		if err != nil {
			return err
		}
		b.Kernel.SetGaps(gaps)
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows)
		if err = b.Kernel.Search(ctx, b.Scaled.Values, b.Scratch); err == nil {
			use(b.First, b.Scratch)
		}
		return err
	}, nil)
}

// Close frees what the searcher holds on its device.
func (s *Searcher) Close() error { return s.batcher.Close() }
