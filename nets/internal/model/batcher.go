package model

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Batcher takes rows through a classifier's kernel, a batch at a time. Calls run side by side if the kernel is
// [kernel.Shareable], and otherwise take turns. S is the scratch space that the net needs for a batch.
type Batcher[K interface{ Close() }, S any] struct {
	// TakesGaps is for a kernel that takes kernel.Gap.
	TakesGaps bool
	// Grid is Fuzzy ART's, for rows that stay on the device.
	Grid int32
	// Prepare, if set, is called for each batch on the host in place of scaling its rows. The scratch's last batch may still be collected meanwhile.
	Prepare func(ctx context.Context, scratch *S, x nets.Matrix, first, rows int) error

	common   *Common
	resident Resident[K]
	own      caller[K, S] // with the resident kernel, and under its lock
	forks    sync.Pool    // of callers; New is nil unless the kernel is shareable
}

// Batch is some of a call's rows. Later calls reuse it.
type Batch[K, S any] struct {
	Kernel      K
	First, Rows int
	Scaled      Patterns
	Scratch     S
	// Resident is set, and Scaled has no values, if the rows stay on the device. The kernel then finds them in start's context.
	// Clamped counts the values of such rows that were held to the Grid. The first batch has the whole call's.
	Resident *kernel.Scaled
	Clamped  int

	source  scaling.Rows
	pending kernel.Pending
}

// caller is all that one call writes. One batch is prepared while the device works on the other.
type caller[K, S any] struct {
	_       parallel.Pad
	batches [2]Batch[K, S]
	_       parallel.Pad
}

func (c *caller[K, S]) with(kernel K) *caller[K, S] {
	c.batches[0].Kernel, c.batches[1].Kernel = kernel, kernel
	return c
}

const (
	// batchValues is the size of a batch that is sent to the device.
	batchValues = 1 << 21
	// largeValues is the size from which a call prefers the batcher's own buffers: the pool would make a set for each core.
	largeValues = 1 << 14
)

// Open puts a model on a device. Its size is 0 if it is only a zero value.
func (r *Batcher[K, S]) Open(device *nets.Device, common Common, size int, create func(kernel.Backend) (K, error)) error {
	if err := r.resident.Open(device, size, create); err != nil {
		return err
	}
	r.common = &common
	r.own.with(r.resident.kernel)
	if shareable, ok := any(r.resident.kernel).(kernel.Shareable[K]); ok {
		fork := shareable.Share()
		r.forks.New = func() any { return new(caller[K, S]).with(fork()) }
	}
	return nil
}

// Close frees the kernel. Closing again does nothing.
func (r *Batcher[K, S]) Close() error {
	r.resident.Close()
	return nil
}

// Check comes before Run, and before making room for x's results.
func (r *Batcher[K, S]) Check(x nets.Matrix, hasResult bool) error {
	if err := r.resident.check(); err != nil {
		return err
	}
	if !hasResult {
		return invalid.Errorf("the result is nil: give the address of a Prediction")
	}
	return CheckOn(r.resident.device.Load(), x, r.common.Features)
}

// Run calls start for each batch of x, whose rows each have so many results. Collect is nil, or is for a kernel that
// takes [kernel.WithPending]. Start then calls the kernel with the context that it is given, and collect takes that
// batch's results once they are there, which on a GPU is after the next batch has started.
func (r *Batcher[K, S]) Run(ctx context.Context, x nets.Matrix, results int, start func(context.Context, *Batch[K, S]) error, collect func(*Batch[K, S]) error) error {
	rowValues, c := max(kernel.Stride(x.Cols), results), &r.own
	switch {
	case r.forks.New == nil:
		r.resident.mu.Lock()
		defer r.resident.mu.Unlock()
	case x.Rows > largeValues/rowValues && r.resident.mu.TryLock():
		defer r.resident.mu.Unlock()
	default:
		c = r.forks.Get().(*caller[K, S])
		defer r.forks.Put(c)
	}
	if err := r.resident.check(); err != nil || x.Rows == 0 {
		return err
	}
	size, b := max(1, batchValues/rowValues), &c.batches[0]
	if err := r.prepare(ctx, b, x, 0, min(size, x.Rows)); err != nil {
		return err
	}
	if x.Rows > size {
		err := r.overlap(ctx, c, x, size, start, collect)
		return cmp.Or(err, c.batches[0].pending.Wait(), c.batches[1].pending.Wait()) // an error may leave one running
	}
	b.First, b.Rows = 0, x.Rows
	if err := start(b.context(ctx), b); err != nil || collect == nil {
		return err
	}
	return collect(b)
}

func (r *Batcher[K, S]) prepare(ctx context.Context, b *Batch[K, S], x nets.Matrix, first, rows int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.Resident = nil
	if scaling.Stays(x) != nil {
		return r.prepareOnDevice(ctx, b, x, first, rows)
	}
	if r.Prepare != nil {
		return r.Prepare(ctx, &b.Scratch, x, first, rows)
	}
	x.Gaps = x.Gaps && r.TakesGaps
	stride := kernel.Stride(x.Cols)
	b.Scaled = Patterns{parallel.Scratch(b.Scaled.Values, rows*stride), rows, x.Cols, stride}
	if parallel.Small(rows, scaleCost*x.Cols) && b.Scaled.scaleInTurn(&b.source, &r.common.Scaling, x, first) {
		return nil
	}
	if b.Scaled.scaleInRuns(ctx, &r.common.Scaling, x, first) {
		return nil
	}
	return b.Scaled.ScaleWithGaps(ctx, &r.common.Scaling, x, From(first))
}

// overlap runs several batches of a size. The first is prepared.
func (r *Batcher[K, S]) overlap(ctx context.Context, c *caller[K, S], x nets.Matrix, size int,
	start func(context.Context, *Batch[K, S]) error, collect func(*Batch[K, S]) error,
) (err error) {
	finish := func(b *Batch[K, S]) error {
		if err := b.pending.Wait(); err != nil {
			return err
		}
		return collect(b)
	}
	work := func(b, before *Batch[K, S]) error {
		if collect == nil {
			return start(b.context(ctx), b)
		}
		err := start(kernel.WithPending(b.context(ctx), &b.pending), b)
		if err == nil && before.pending.Running() {
			err = finish(before)
		}
		if err == nil && (!b.pending.Running() || b.First+b.Rows == x.Rows) {
			err = finish(b)
		}
		return err
	}
	for first, slot := 0, 0; first < x.Rows && err == nil; first, slot = first+size, 1-slot {
		var ahead errgroup.Group
		b, other := &c.batches[slot], &c.batches[1-slot]
		if next := first + size; next < x.Rows {
			ahead.Go(func() error { return r.prepare(ctx, other, x, next, min(size, x.Rows-next)) })
		}
		b.First, b.Rows = first, min(size, x.Rows-first)
		err = cmp.Or(work(b, other), ahead.Wait())
	}
	return err
}
