package model

import (
	"cmp"
	"context"
	"sync"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Batcher takes rows through a classifier's kernel K, a batch at a time. Calls run side by side if the kernel is
// [kernel.Shareable], and otherwise take turns. Patterns are made of T, and S is the scratch space that the net needs for a batch.
type Batcher[K interface{ Close() }, T kernel.Value, S any] struct {
	// Downloads is for a net that changes the patterns on the host, and so cannot leave the rows on a device. Nor can a model with transforms.
	Downloads bool

	scaler   *scaler.Scaler[T]
	resident Resident[K]
	own      caller[K, T, S] // with the resident kernel, and under its lock
	forks    sync.Pool       // of callers; New is nil unless the kernel is shareable
}

// Batch is Rows of a call's rows, from First on. Later calls reuse it.
type Batch[K any, T kernel.Value, S any] struct {
	Kernel      K
	First, Rows int
	Patterns    scaler.Buffer[T]
	Scratch     S
	// Source has all of the call's rows.
	Source Rows
	// Pending is for the kernel's call. It is nil unless another batch can start while the device works on this one.
	Pending *kernel.Pending

	pending kernel.Pending
}

// caller is all that one call writes. One batch is prepared while the device works on the other.
type caller[K any, T kernel.Value, S any] struct {
	_       parallel.Pad
	data    nets.Data // kept here, since a local variable behind the Rows interface would be allocated
	batches [2]Batch[K, T, S]
	_       parallel.Pad
}

func (c *caller[K, T, S]) with(kernel K, s *scaler.Scaler[T]) *caller[K, T, S] {
	for i := range c.batches {
		c.batches[i].Kernel, c.batches[i].Patterns.Scaler = kernel, s
	}
	return c
}

const (
	// batchValues is the size of a batch that is sent to the device.
	batchValues = 1 << 21
	// largeValues is the size from which a call prefers the batcher's own buffers: the pool would make a set for each core.
	largeValues = 1 << 14
)

// Open puts a model on a device. Its size is 0 if it is only a zero value.
func (r *Batcher[K, T, S]) Open(device *nets.Device, s *scaler.Scaler[T], size int, create func(kernel.Backend) (K, error)) error {
	if err := r.resident.Open(device, size, create); err != nil {
		return err
	}
	r.scaler = s
	r.own.with(r.resident.kernel, s)
	if shareable, ok := any(r.resident.kernel).(kernel.Shareable[K]); ok {
		fork := shareable.Share()
		r.forks.New = func() any { return new(caller[K, T, S]).with(fork(), s) }
	}
	return nil
}

// Close frees the kernel. Closing again does nothing.
func (r *Batcher[K, T, S]) Close() error {
	r.resident.Close()
	return nil
}

// Classify checks x, gives p the shape for its rows, and has answer fill p in by calling Run. Then it undoes the targets' transforms.
// If x stands for a stream, it does so for each of the stream's batches, and joins their answers.
func (r *Batcher[K, T, S]) Classify(ctx context.Context, x nets.Matrix, shape *Shape, p *nets.Prediction, answer func(x nets.Matrix) error) error {
	if err := r.resident.check(); err != nil {
		return err
	}
	if p == nil {
		return invalid.Errorf("the result is nil: give the address of a Prediction")
	}
	classify := func(x nets.Matrix) error {
		if err := CheckOn(r.resident.device.Load(), x, len(r.scaler.Span)); err != nil {
			return err
		}
		shape.Resize(p, x.Rows)
		if err := answer(x); err != nil {
			return err
		}
		shape.Threshold.Apply(p)
		return shape.RestoreTargets(p)
	}
	source, streamed := x.Backing().(*nets.Stream)
	if !streamed {
		return classify(x)
	}
	if err := checkStream(source, x, len(r.scaler.Span)); err != nil {
		return err
	}
	shape.Resize(p, 0)
	return classifyStream(ctx, source, p, classify)
}

// Run calls start for each batch of x, which bounds the batches by the number of results for a row. Collect is nil, or is for a
// kernel that takes the batch's Pending. It reads the results once they are there, which on a GPU is after the next batch has started.
func (r *Batcher[K, T, S]) Run(ctx context.Context, x nets.Matrix, results int, start, collect func(*Batch[K, T, S]) error) error {
	rowValues, c := max(kernel.Stride(x.Cols), results), &r.own
	switch {
	case r.forks.New == nil:
		r.resident.mu.Lock()
		defer r.resident.mu.Unlock()
	case x.Rows > largeValues/rowValues && r.resident.mu.TryLock():
		defer r.resident.mu.Unlock()
	default:
		c = r.forks.Get().(*caller[K, T, S])
		defer r.forks.Put(c)
	}
	if err := r.resident.check(); err != nil || x.Rows == 0 {
		return err
	}
	c.data.Matrix = x
	err := c.run(ctx, max(1, batchValues/rowValues), r.Downloads || r.scaler.Transforms != nil, start, collect)
	c.data.Matrix = nets.Matrix{} // so that an idle classifier does not keep the caller's rows alive
	return err
}

// run takes the caller's data through the kernel, in batches of up to size rows.
func (c *caller[K, T, S]) run(ctx context.Context, size int, download bool, start, collect func(*Batch[K, T, S]) error) (err error) {
	if download {
		c.data.Matrix, err = RowsOf(&c.data).Download()
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	rows, total, b := RowsOf(&c.data), c.data.Rows, &c.batches[0]
	c.batches[0].Source, c.batches[1].Source = rows, rows
	if err := rows.Scale(ctx, &b.Patterns, scaler.RowRange(0, min(size, total))); err != nil {
		return err
	}
	if total > size {
		err := c.overlap(ctx, rows, size, start, collect)
		return cmp.Or(err, c.batches[0].pending.Wait(), c.batches[1].pending.Wait()) // an error may leave one running
	}
	b.First, b.Rows, b.Pending = 0, total, nil
	if err := start(b); err != nil || collect == nil {
		return err
	}
	return collect(b)
}

// overlap runs several batches of a size, and scales each while the one before it runs. The first is scaled already.
func (c *caller[K, T, S]) overlap(ctx context.Context, rows Rows, size int, start, collect func(*Batch[K, T, S]) error) (err error) {
	total := rows.Len()
	finish := func(b *Batch[K, T, S]) error {
		if err := b.pending.Wait(); err != nil {
			return err
		}
		return collect(b)
	}
	work := func(b, before *Batch[K, T, S]) error {
		if collect == nil {
			return start(b)
		}
		b.Pending = &b.pending
		err := start(b)
		if err == nil && before.pending.Running() {
			err = finish(before)
		}
		if err == nil && (!b.pending.Running() || b.First+b.Rows == total) {
			err = finish(b)
		}
		return err
	}
	for first, slot := 0, 0; first < total && err == nil; first, slot = first+size, 1-slot {
		var ahead parallel.Group
		var aheadErr error
		b, other := &c.batches[slot], &c.batches[1-slot]
		if next := first + size; next < total {
			ahead.Go(func() { aheadErr = rows.Scale(ctx, &other.Patterns, scaler.RowRange(next, min(size, total-next))) })
		}
		b.First, b.Rows = first, min(size, total-first)
		ahead.Finish(func() { err = work(b, other) })
		err = cmp.Or(err, aheadErr)
	}
	return err
}
