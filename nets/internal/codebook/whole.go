package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// whole is a [Store] of one block, which a kernel takes all at once.
type whole struct {
	block  Block
	stride int
	data   *nets.Data
}

func (w whole) Epoch(_ context.Context, shuffle bool, seed uint64, epoch int, use func(Block, []int) error) error {
	order := seeded.Sequence(w.block.Len)
	if shuffle {
		seeded.Shuffle(order, seed, epoch)
	}
	return use(w.block, order)
}

func (w whole) Batch(ctx context.Context, resident kernel.SOM, _ kernel.SOMConfig, radii []float64, done func(Hits) error) error {
	return resident.Batch(ctx, w.block.Input, radii, func() error { return done(resident.Hits) })
}

func (whole) Close() {}

func (w whole) each(_ context.Context, use func(int, Block) error) error { return use(0, w.block) }

func (w whole) eachWithData(_ context.Context, use func(Block, nets.Data) error) error {
	return use(w.block, *w.data)
}

func (w whole) fetch(ctx context.Context, rows []int) ([]float32, error) {
	chosen := w.block.Select(rows, w.stride, nil)
	if chosen.Scaled == nil {
		return chosen.Values, nil
	}
	values := make([]float32, len(rows)*w.stride)
	return values, chosen.Scaled.Matrix.ReadScaled(ctx, *chosen.Scaled, values)
}
