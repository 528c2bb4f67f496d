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
			err = cmp.Or(work(kernel, slot, first, min(batch, x.Rows-first)), ahead.Wait())
		}
		return err
	})
}

// UseScaled does the same with scaled rows, each of which has so many results.
func (r *Resident[K]) UseScaled(ctx context.Context, c *Common, x nets.Matrix, results int, work func(kernel K, first int, batch Patterns) error) error {
	return r.Use(x, c.Features, max(kernel.Stride(c.Features), results), func(slot, first, rows int) error {
		if r.slots[slot].Rows < rows {
			r.slots[slot] = NewPatterns(rows, c.Features)
		}
		return r.slots[slot].Head(rows).Scale(ctx, &c.Scaling, x, From(first))
	}, func(kernel K, slot, first, rows int) error { return work(kernel, first, r.slots[slot].Head(rows)) })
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
