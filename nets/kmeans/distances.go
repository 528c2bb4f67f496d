package kmeans

import (
	"context"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Distances gives each row's Euclidean distance from every centre, in scaled space. The rows must have no gaps.
func (m *Model) Distances(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Matrix, error) {
	type batch = model.Batch[kernel.Index, float32, []kernel.Neighbor]
	var batcher model.Batcher[kernel.Index, float32, []kernel.Neighbor]
	if err := batcher.Open(device, m.centres.Scaler(false), m.Len(), func(backend kernel.Backend) (kernel.Index, error) {
		return backend.NewIndex(m.centres.Weights.KernelRows(), kernel.Euclidean)
	}); err != nil {
		return nets.Matrix{}, err
	}
	defer func() { _ = batcher.Close() }() // which only frees memory
	if err := model.CheckOn(device, x, m.centres.Features); err != nil {
		return nets.Matrix{}, err
	}
	k := m.Len()
	distances := nets.Matrix{Rows: x.Rows, Cols: k, Values: large.Make[float32](x.Rows * k)}
	if err := batcher.Run(ctx, x, 2*k, func(b *batch) error {
		b.Scratch = parallel.Scratch(b.Scratch, b.Rows*k)
		if err := b.Kernel.Nearest(ctx, b.Patterns.Input, k, b.Scratch); err != nil {
			return err
		}
		for i, centre := range b.Scratch {
			distances.Row(b.First + i/k)[centre.Row] = centre.Distance
		}
		return nil
	}, nil); err != nil {
		return nets.Matrix{}, err
	}
	return distances, nil
}
