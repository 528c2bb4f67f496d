package stream

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/vk"
)

// ShuffleBuffer holds as many of an epoch's rows as may be in memory at once.
// Order is the order in which to present them. Each entry is a row of Values, or −1 for a row that another rank has.
type ShuffleBuffer[T kernel.Value] struct {
	Values []T
	Order  []int32
}

// maxShuffleRows keeps an entry of the order in range.
const maxShuffleRows = 1 << 28

// ShuffleRows is the most rows in a [ShuffleBuffer]. It is the same on every rank.
func (t *Table[T]) ShuffleRows() int {
	if t.fits(t.survey.Rows) {
		return min(t.Rows, maxShuffleRows)
	}
	return int(max(1, min(maxShuffleRows, t.survey.Memory()/shuffleShare/int64(4*t.Width+4))))
}

// Shuffled gives one epoch's rows in a random order, a buffer at a time, and fills the next meanwhile. A buffer has blocks
// from all over the data. The order does not depend on the ranks, and is seeded.Shuffle's if one buffer has all rows.
// Multiple is as for [Table.EachMultiple].
func (t *Table[T]) Shuffled(ctx context.Context, seed uint64, epoch, multiple int, use func(ShuffleBuffer[T]) error) error {
	if err := t.store(ctx); err != nil {
		return err
	}
	size := t.ShuffleRows()
	if size < t.Rows {
		size = roundDown(size, multiple)
	}
	return ahead(ctx, func(_ context.Context, send func(ShuffleBuffer[T]) error) error {
		var orders [2][]int32
		for first, next, count := 0, t.blocks(seed, epoch, size), 0; first < t.Rows; first, count = first+size, count+1 {
			w := ShuffleBuffer[T]{Values: t.held, Order: slices.Grow(orders[count%2][:0], min(size, t.Rows))}
			if t.spool != nil {
				w.Values = t.nextBuffer(size)
			}
			for from, to := range next(min(size, t.Rows-first)) {
				if err := t.addBlock(&w, from, to); err != nil {
					return err
				}
			}
			orders[count%2] = w.Order
			seeded.Shuffle(w.Order, seed+uint64(count)*0x9e3779b97f4a7c15, epoch)
			if err := send(w); err != nil {
				return err
			}
		}
		return nil
	}, use)
}

// blocks cuts the rows into strata, and each of those into as many blocks as there are buffers. A buffer takes one block of
// each stratum, so that it has its share of every class even if the rows are sorted. The function that it returns yields the ranges of the next n rows.
func (t *Table[T]) blocks(seed uint64, epoch, bufferRows int) func(n int) iter.Seq2[int, int] {
	const mostStrata, leastBlockBytes = 1024, 4 << 10
	buffers := (t.Rows-1)/bufferRows + 1
	strata := max(min(bufferRows, 256), min(mostStrata, bufferRows/max(1, leastBlockBytes/(4*t.Width))))
	turns, draw := make([]int, strata), seeded.Uniform(seed, -3-epoch)
	for i := range turns {
		turns[i] = int((draw() + 1) / 2 * float64(buffers))
	}
	order, taken, from, to := seeded.Sequence(strata), 0, 0, 0
	if buffers > 1 { // since a buffer seldom ends just where the strata do
		seeded.Shuffle(order, ^seed, epoch)
	}
	return func(rows int) iter.Seq2[int, int] {
		return func(yield func(int, int) bool) {
			for rows > 0 {
				if from == to {
					stratum := order[taken%strata]
					start, end := parallel.Cut(t.Rows, stratum, strata), parallel.Cut(t.Rows, stratum+1, strata)
					block := (taken/strata + turns[stratum]) % buffers
					from, to, taken = start+parallel.Cut(end-start, block, buffers), start+parallel.Cut(end-start, block+1, buffers), taken+1
				}
				count := min(rows, to-from)
				from, rows = from+count, rows-count
				if !yield(from-count, from) {
					return
				}
			}
		}
	}
}

// addBlock takes rows by their numbers among all ranks'.
func (t *Table[T]) addBlock(w *ShuffleBuffer[T], from, to int) error {
	start, end := max(from, t.First)-t.First, min(to, t.First+t.Own)-t.First
	place := start
	if t.spool != nil && start < end {
		place = len(w.Values) / t.Width
		w.Values = w.Values[:(place+end-start)*t.Width]
		if _, err := t.spool.ReadAt(vk.Bytes(w.Values[place*t.Width:]), int64(start)*int64(4*t.Width)); err != nil {
			return spoolError(err)
		}
	}
	for row := from - t.First; row < to-t.First; row++ {
		if row >= start && row < end {
			w.Order = append(w.Order, int32(place+row-start))
		} else {
			w.Order = append(w.Order, -1)
		}
	}
	return nil
}

// store puts the rows where blocks can be taken in any order, which few formats allow: in memory, or in a temporary file.
func (t *Table[T]) store(ctx context.Context) (err error) {
	if t.spool != nil {
		return t.survey.probe(ctx)
	}
	if t.Own <= maxShuffleRows {
		if held, err := t.hold(ctx); held || err != nil {
			return err
		}
	}
	if t.spool, err = os.CreateTemp("", "vkann-*"); err != nil {
		return spoolError(err)
	}
	_ = os.Remove(t.spool.Name()) // where an open file can be removed, even a kill leaves nothing
	return t.Each(ctx, func(_ int, rows []T) error {
		_, err := t.spool.Write(vk.Bytes(rows))
		return spoolError(err)
	})
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("shuffling more rows than memory may hold needs a temporary copy of them, and $TMPDIR says where: %w", err)
}
