package codebook

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
	"github.com/vkann/vkann/nets/internal/stream"
)

// streamed is a [Store] of rows that are read again for each pass, or are on other ranks.
type streamed struct {
	*stream.Table[float32]
	survey *stream.Survey
	scaler *scaler.Scaler[float32]
}

func newStreamed(survey *stream.Survey, buffer *scaler.Buffer[float32]) (Store, error) {
	table, err := stream.NewTable(survey, buffer.Stride, survey.Own().Rows, func(ctx context.Context, to []float32, batch nets.Data, _ int) ([]float32, error) {
		to, buffer.Values = stream.Extend(to, batch.Rows*buffer.Stride)
		return to, buffer.FromHost(ctx, model.View(batch.Matrix), scaler.RowRange(0, batch.Rows))
	})
	return streamed{table, survey, buffer.Scaler}, err
}

func (s streamed) block(values []float32) Block {
	return Block{Input: kernel.OnHost(values), Len: len(values) / s.Width, Borrowed: true}
}

func (s streamed) each(ctx context.Context, use func(int, Block) error) error {
	return s.Each(ctx, func(first int, values []float32) error { return use(first, s.block(values)) })
}

// eachWithData reads the stream itself, since the table keeps no labels or targets.
func (s streamed) eachWithData(ctx context.Context, use func(Block, nets.Data) error) error {
	buffer := scaler.Buffer[float32]{Scaler: s.scaler}
	return s.survey.Pass(ctx, func(batch nets.Data, _ int) error {
		if err := buffer.FromHost(ctx, model.View(batch.Matrix), scaler.RowRange(0, batch.Rows)); err != nil {
			return err
		}
		return use(s.block(buffer.Values), batch)
	})
}

func (s streamed) Epoch(ctx context.Context, shuffle bool, seed uint64, epoch int, use func(Block, []int) error) error {
	if !shuffle {
		return s.each(ctx, func(_ int, block Block) error { return use(block, seeded.Sequence(block.Len)) })
	}
	var order []int
	return s.Shuffled(ctx, seed, epoch, 1, func(shuffled stream.ShuffleBuffer[float32]) error {
		order = order[:0]
		for _, row := range shuffled.Order {
			order = append(order, int(row))
		}
		return use(s.block(shuffled.Values), order)
	})
}

// Batch adds each block's patterns to their winners' sums, adds those up over the ranks, and then moves the units.
func (s streamed) Batch(ctx context.Context, resident kernel.SOM, config kernel.SOMConfig, radii []float64, done func(Hits) error) error {
	cell := config.Cell(s.survey.HasGaps())
	sums := make([]float64, config.Units()*cell)
	hits := func() (hits []int, _ error) {
		for unit := range config.Units() {
			hits = append(hits, int(sums[unit*cell+config.Features]))
		}
		return hits, nil
	}
	if len(radii) > 1 && slices.Max(radii) == 0 {
		resident.Revisit(s.Own, s.SpareBytes())
		defer resident.Revisit(0, 0)
	}
	for _, radius := range radii {
		clear(sums)
		if err := s.Each(ctx, func(_ int, values []float32) error { return resident.AddSums(ctx, values, sums) }); err != nil {
			return err
		}
		if err := s.survey.Ranks.AllReduce(sums); err != nil {
			return err
		}
		if err := resident.Update(ctx, sums, radius); err != nil {
			return err
		}
		if err := done(hits); err != nil {
			return err
		}
	}
	return nil
}

// fetch has each rank collect its own rows in the order of the stream, and then puts all of them in the order of the list.
func (s streamed) fetch(ctx context.Context, rows []int) ([]float32, error) {
	places := seeded.Sequence(len(rows))
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	next, _ := slices.BinarySearchFunc(places, s.First, func(place, row int) int { return cmp.Compare(rows[place], row) })
	var own []float32
	if err := s.each(ctx, func(first int, block Block) error {
		for ; next < len(places) && rows[places[next]] < first+block.Len; next++ {
			own = append(own, block.Values[(rows[places[next]]-first)*s.Width:][:s.Width]...)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	sorted, err := ranks.Concat(s.survey.Ranks, own)
	fetched := make([]float32, len(rows)*s.Width)
	for i := range len(sorted) / s.Width {
		copy(fetched[places[i]*s.Width:][:s.Width], sorted[i*s.Width:])
	}
	return fetched, err
}
