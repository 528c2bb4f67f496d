package model

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// Backend returns what computes for a device.
func Backend(device *nets.Device) (kernel.Backend, error) {
	switch handle := (*kernel.Handle)(device); {
	case handle.Backend() == nil:
		return nil, invalid.Errorf("the device was not opened with nets.Open")
	case handle.Closed():
		return nil, fmt.Errorf("device %w; open it again", nets.ErrClosed)
	default:
		return handle.Backend(), nil
	}
}

// Resident is a classifier's kernel, which goroutines take turns to use.
type Resident[K interface{ Close() }] struct {
	// TakesGaps is for a kernel that takes kernel.Gap.
	TakesGaps bool

	mu     sync.Mutex
	kernel K
	device *nets.Device // nil unless it is open
	slots  [2]Patterns
}

// batchValues is the size of a batch that is sent to the device.
const batchValues = 1 << 21

// Open puts a model on a device. Its size is 0 if it is only a zero value.
func (r *Resident[K]) Open(device *nets.Device, size int, create func(kernel.Backend) (K, error)) error {
	backend, err := Backend(device)
	if err != nil {
		return err
	}
	if size == 0 {
		return errUntrained
	}
	if r.kernel, err = create(backend); err == nil {
		r.device = device
	}
	return err
}

// Use checks x, and takes its rows a batch at a time. Prepare fills one of two slots, and does so
// for the next batch while the device works on this one.
func (r *Resident[K]) Use(x nets.Matrix, features, rowValues int, prepare func(slot, first, rows int) error, work func(kernel K, slot, first, rows int) error) error {
	return r.Hold(func(kernel K) error {
		return inBatches(x, features, rowValues, prepare, func(slot, first, rows int) error { return work(kernel, slot, first, rows) })
	})
}

func inBatches(x nets.Matrix, features, rowValues int, prepare, work func(slot, first, rows int) error) error {
	batch := max(1, batchValues/rowValues)
	err := CheckMatrix(x, features)
	if err == nil && x.Rows > 0 {
		err = prepare(0, 0, min(batch, x.Rows))
	}
	for first, slot := 0, 0; first < x.Rows && err == nil; first, slot = first+batch, 1-slot {
		var ahead errgroup.Group
		if next := first + batch; next < x.Rows {
			ahead.Go(func() error { return prepare(1-slot, next, min(batch, x.Rows-next)) })
		}
		err = cmp.Or(work(slot, first, min(batch, x.Rows-first)), ahead.Wait())
	}
	return err
}

// UseScaled does the same with scaled rows, each of which has so many results.
func (r *Resident[K]) UseScaled(ctx context.Context, c *Common, x nets.Matrix, results int, work func(kernel K, first int, batch Patterns) error) error {
	x.Gaps = x.Gaps && r.TakesGaps
	return r.Use(x, c.Features, max(kernel.Stride(c.Features), results), r.scaler(ctx, c, x), func(kernel K, slot, first, rows int) error {
		return work(kernel, first, r.slots[slot].Head(rows))
	})
}

func (r *Resident[K]) scaler(ctx context.Context, c *Common, x nets.Matrix) func(slot, first, rows int) error {
	return func(slot, first, rows int) error {
		if r.slots[slot].Rows < rows {
			r.slots[slot] = NewPatterns(rows, c.Features)
		}
		return r.slots[slot].Head(rows).ScaleWithGaps(ctx, &c.Scaling, x, From(first))
	}
}

// Overlap is Use for a kernel that takes [kernel.WithPending]. Start calls the kernel with the context that it is
// given, and collect takes that batch's results once they are there, which on a GPU is after the next batch has started.
func (r *Resident[K]) Overlap(ctx context.Context, x nets.Matrix, features, rowValues int, prepare func(slot, first, rows int) error,
	start func(ctx context.Context, kernel K, slot, first, rows int) error, collect func(slot, first, rows int) error,
) error {
	var pending [2]kernel.Pending
	var batches [2]struct{ first, rows int }
	finish := func(slot int) error {
		if err := pending[slot].Wait(); err != nil {
			return err
		}
		return collect(slot, batches[slot].first, batches[slot].rows)
	}
	return r.Hold(func(k K) error {
		err := inBatches(x, features, rowValues, prepare, func(slot, first, rows int) error {
			batches[slot].first, batches[slot].rows = first, rows
			err := start(kernel.WithPending(ctx, &pending[slot]), k, slot, first, rows)
			if err == nil && pending[1-slot].Running() {
				err = finish(1 - slot)
			}
			if err == nil && (!pending[slot].Running() || first+rows == x.Rows) {
				err = finish(slot)
			}
			return err
		})
		return cmp.Or(err, pending[0].Wait(), pending[1].Wait()) // an error may leave one running
	})
}

// OverlapScaled does the same with scaled rows, each of which has so many results.
func (r *Resident[K]) OverlapScaled(ctx context.Context, c *Common, x nets.Matrix, results int,
	start func(ctx context.Context, kernel K, first int, batch Patterns) error, collect func(first, rows int) error,
) error {
	return r.Overlap(ctx, x, c.Features, max(kernel.Stride(c.Features), results), r.scaler(ctx, c, x),
		func(ctx context.Context, kernel K, slot, first, rows int) error {
			return start(ctx, kernel, first, r.slots[slot].Head(rows))
		},
		func(_, first, rows int) error { return collect(first, rows) })
}

// Hold gives work the kernel to itself.
func (r *Resident[K]) Hold(work func(K) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device == nil {
		return fmt.Errorf("classifier %w; make another with NewClassifier", nets.ErrClosed)
	}
	if _, err := Backend(r.device); err != nil {
		return err
	}
	return work(r.kernel)
}

// Close frees the kernel. Closing again does nothing.
func (r *Resident[K]) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device != nil {
		r.kernel.Close()
	}
	r.device = nil
}
