package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Searcher keeps a codebook on a device. Concurrent calls take turns.
type Searcher struct {
	common   model.Common
	metric   kernel.Metric
	resident model.Resident[kernel.SOM]
}

// Open puts the codebook on a device.
func (s *Searcher) Open(device *nets.Device, c *Codebook, config kernel.SOMConfig) error {
	s.common, s.metric, s.resident.TakesGaps = c.Common, config.Metric, true
	return s.resident.Open(device, c.Weights.Rows, func(backend kernel.Backend) (kernel.SOM, error) {
		return backend.NewSOM(config, c.Weights.Values)
	})
}

// Search passes the winners of x's rows to use, a batch at a time.
func (s *Searcher) Search(ctx context.Context, x nets.Matrix, use func([]kernel.Nearest)) error {
	return s.resident.UseScaled(ctx, &s.common, x, 3, func(resident kernel.SOM, _ int, batch model.Patterns) error {
		gaps, err := findGaps(x, batch, s.metric)
		if err != nil {
			return err
		}
		resident.SetGaps(gaps)
		found, err := Rows{Patterns: batch}.Winners(ctx, resident)
		if err == nil {
			use(found)
		}
		return err
	})
}

// Close frees what the searcher holds on its device.
func (s *Searcher) Close() { s.resident.Close() }
