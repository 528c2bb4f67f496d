package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// whole is a [Store] whose rows a kernel can take all at once.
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

// each gives rows on the host in blocks, so that their search needs little memory.
func (w whole) each(_ context.Context, use func(int, Block) error) error {
	const mostValues, mostRows = 1 << 22, 1 << 18
	if w.block.Scaled != nil {
		return use(0, w.block)
	}
	var room []float32
	blocks := (w.block.Len-1)/max(1, min(mostRows, mostValues/w.stride)) + 1
	for i := range blocks {
		first, end := parallel.Cut(w.block.Len, i, blocks), parallel.Cut(w.block.Len, i+1, blocks)
		values := w.block.RangeOnAllCores(first, end-first, w.stride, &room)
		if err := use(first, Block{Input: kernel.OnHost(values), Len: end - first, Borrowed: true}); err != nil {
			return err
		}
	}
	return nil
}

func (w whole) eachWithData(ctx context.Context, use func(Block, nets.Data) error) error {
	return w.each(ctx, func(first int, block Block) error {
		if block.Len == w.data.Rows || w.data.Rows == 0 {
			return use(block, *w.data)
		}
		part := nets.Data{Matrix: model.Readable(w.data.Matrix), Labels: w.data.Labels, Targets: w.data.Targets}
		return use(block, part.Slice(first, first+block.Len))
	})
}

func (w whole) fetch(ctx context.Context, rows []int) ([]float32, error) {
	chosen := w.block.Select(rows, w.stride, nil)
	if chosen.Scaled == nil {
		return chosen.Values, nil
	}
	values := make([]float32, len(rows)*w.stride)
	return values, chosen.Scaled.Matrix.ReadScaled(ctx, *chosen.Scaled, values)
}
