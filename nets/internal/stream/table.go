package stream

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// These divide a bound on memory. Rows that fit in half of it are held. Others pass through two blocks
// of up to an eighth each or, if they are to be shuffled, through two shuffle buffers of a quarter each.
// A pass in order leaves a quarter for what a kernel keeps of each row.
const heldShare, blockShare, shuffleShare, spareShare = 2, 8, 4, 4

// maxBlockBytes is enough to repay a call to any device.
const maxBlockBytes = 16 << 20

func (s *Survey) blockRows(rowBytes int) int {
	bytes := int64(maxBlockBytes)
	if s.Memory() > 0 {
		bytes = min(bytes, s.Memory()/blockShare)
	}
	return max(1, int(bytes)/rowBytes)
}

// Prepare appends a batch's rows to a list, as a net takes them. It may leave some out. First counts this rank's rows before the batch.
type Prepare[T kernel.Value] func(ctx context.Context, to []T, batch nets.Data, first int) ([]T, error)

// Extend lengthens a [Prepare]'s list by n values, which it also returns. Those that no Prepare ever writes, such as padding, are 0.
func Extend[T kernel.Value](list []T, n int) (whole, added []T) {
	whole = slices.Grow(list, n)[:len(list)+n]
	return whole, whole[len(list):]
}

// Table is a stream's rows as a net takes them, each of Width values.
type Table[T kernel.Value] struct {
	Width int
	// Rows counts them on all ranks, First those before this one's, and Own its own.
	Rows, First, Own int

	survey  *Survey
	prepare Prepare[T]
	held    []T
	buffers [2][]T
	spool   *os.File
}

// NewTable takes the number of rows that prepare gives on this rank.
func NewTable[T kernel.Value](s *Survey, width, own int, prepare Prepare[T]) (_ *Table[T], err error) {
	t := &Table[T]{Width: width, Own: own, survey: s, prepare: prepare}
	t.First, t.Rows, err = ranks.Place(s.Ranks, own)
	return t, err
}

// fits reports whether the rows may be held in memory. It counts all the stream's rows, since several tables may divide them.
func (t *Table[T]) fits(streamRows int) bool {
	return t.survey.Memory() == 0 || int64(streamRows) <= t.survey.Memory()/heldShare/int64(4*t.Width)
}

// pass prepares the rows, and has flush empty the list whenever it is about full.
func (t *Table[T]) pass(ctx context.Context, list []T, full int, flush func([]T) ([]T, error)) error {
	done := 0
	err := t.survey.Pass(ctx, func(batch nets.Data, first int) (err error) {
		for from := 0; from < batch.Rows && err == nil; {
			to, before := min(batch.Rows, from+max(1, full-len(list)/t.Width)), len(list)
			if list, err = t.prepare(ctx, list, batch.Slice(from, to), first+from); err != nil {
				return InBatch(t.survey.First+first+from, err)
			}
			from, done = to, done+(len(list)-before)/t.Width
			if done > t.Own {
				return errChanged
			}
			if len(list) == full*t.Width {
				list, err = flush(list)
			}
		}
		return err
	})
	switch {
	case err == nil && done != t.Own:
		return errChanged
	case err == nil && len(list) > 0:
		_, err = flush(list)
	}
	return err
}

// hold reports whether this rank's rows are in memory, and reads them if they are to be.
func (t *Table[T]) hold(ctx context.Context) (bool, error) {
	if t.held != nil || t.Own == 0 {
		return true, nil
	}
	if !t.fits(t.survey.Own().Rows) {
		return false, nil
	}
	var all []T
	err := t.pass(ctx, make([]T, 0, t.Own*t.Width), t.Own+1, func(list []T) ([]T, error) {
		all = list
		return nil, nil
	})
	if err == nil {
		t.held = all
	}
	return true, err
}

// ErrStop ends [Table.Each] early, and is no error.
var ErrStop = errors.New("stop")

// Each gives this rank's rows in order, a block at a time, with the number of the first among all ranks' rows.
// The next block is read meanwhile.
func (t *Table[T]) Each(ctx context.Context, use func(first int, rows []T) error) error {
	return t.EachMultiple(ctx, 1, use)
}

// EachMultiple is Each with a whole number of minibatches, of multiple rows each, in every block but the last.
// A minibatch of more than [Table.BlockRows] is split.
func (t *Table[T]) EachMultiple(ctx context.Context, multiple int, use func(first int, rows []T) error) error {
	held, err := t.hold(ctx)
	switch {
	case err != nil || t.Own == 0:
	case held:
		err = use(t.First, t.held)
	default:
		first, size := t.First, roundDown(t.BlockRows(), multiple)
		err = ahead(ctx, func(ctx context.Context, send func([]T) error) error {
			return t.pass(ctx, t.nextBuffer(size), size, func(list []T) ([]T, error) {
				if err := send(list); err != nil {
					return nil, err
				}
				return t.nextBuffer(size), nil
			})
		}, func(rows []T) error {
			first += len(rows) / t.Width
			return use(first-len(rows)/t.Width, rows)
		})
	}
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

// SpareBytes is what a pass in order leaves of the bound on memory.
func (t *Table[T]) SpareBytes() int64 {
	if t.survey.Memory() == 0 {
		return math.MaxInt64
	}
	return t.survey.Memory() / spareShare
}

// BlockRows is the most rows in a block that is read.
func (t *Table[T]) BlockRows() int { return t.survey.blockRows(4 * t.Width) }

func roundDown(rows, multiple int) int {
	if multiple > rows {
		return rows
	}
	return rows - rows%multiple
}

// nextBuffer returns the buffer that was not returned last time, empty and with room for the rows.
func (t *Table[T]) nextBuffer(rows int) []T {
	t.buffers[0], t.buffers[1] = t.buffers[1], t.buffers[0]
	if size := min(rows, t.Own) * t.Width; cap(t.buffers[0]) < size {
		t.buffers[0] = make([]T, size)
	}
	return t.buffers[0][:0]
}

// ahead runs produce beside use. Send returns once use is done with the item before, so two buffers are enough.
func ahead[T any](ctx context.Context, produce func(ctx context.Context, send func(T) error) error, use func(T) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	items, ended := make(chan T), make(chan error, 1)
	go func() {
		defer close(items)
		ended <- produce(ctx, func(item T) error {
			select {
			case items <- item:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	for item := range items {
		if err = use(item); err != nil {
			cancel()
			<-ended //nolint:errcheck // it only follows from use's error
			return err
		}
	}
	return <-ended
}

// MakeRoom frees the table's memory until its next use, unless the bound on memory allows for that many copies of the stream's rows.
func (t *Table[T]) MakeRoom(copies int) {
	if !t.fits(copies * t.survey.Own().Rows) {
		t.held, t.buffers = nil, [2][]T{}
	}
}

// Close removes any temporary file.
func (t *Table[T]) Close() {
	if t != nil && t.spool != nil {
		_ = t.spool.Close()
		_ = os.Remove(t.spool.Name())
	}
}
