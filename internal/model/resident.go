package model

import (
	"context"
	"errors"
	"sync"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
)

// Backend returns what computes for a device.
func Backend(device *nets.Device) (kernel.Backend, error) {
	if backend := (*kernel.Handle)(device).Backend(); backend != nil {
		return backend, nil
	}
	return nil, errors.New("the device was not opened with nets.Open")
}

// Resident is a classifier's kernel, which goroutines take turns to use.
type Resident[K interface{ Close() }] struct {
	mu     sync.Mutex
	kernel K
	open   bool
	batch  Patterns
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
	r.kernel, err = create(backend)
	r.open = err == nil
	return err
}

// Use checks x, and calls work for one batch of its rows after another.
func (r *Resident[K]) Use(x nets.Matrix, features int, work func(kernel K, first, rows int) error) error {
	return r.use(x, features, kernel.Stride(features), work)
}

// UseScaled does the same with scaled rows, each of which has so many results.
func (r *Resident[K]) UseScaled(ctx context.Context, c *Common, x nets.Matrix, results int, work func(kernel K, first int, batch Patterns) error) error {
	return r.use(x, c.Features, max(kernel.Stride(c.Features), results), func(kernel K, first, rows int) error {
		if r.batch.Rows < rows {
			r.batch = NewPatterns(rows, c.Features)
		}
		batch := r.batch.Head(rows)
		if err := batch.Scale(ctx, &c.Scaling, x, From(first)); err != nil {
			return err
		}
		return work(kernel, first, batch)
	})
}

func (r *Resident[K]) use(x nets.Matrix, features, rowValues int, work func(kernel K, first, rows int) error) error {
	return r.Hold(func(kernel K) error {
		err := CheckMatrix(x, features)
		for first, batch := 0, max(1, batchValues/rowValues); first < x.Rows && err == nil; first += batch {
			err = work(kernel, first, min(batch, x.Rows-first))
		}
		return err
	})
}

// Hold gives work the kernel to itself.
func (r *Resident[K]) Hold(work func(K) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.open {
		return errors.New("the classifier is closed")
	}
	return work(r.kernel)
}

// Close frees the kernel. Closing again does nothing.
func (r *Resident[K]) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open {
		r.kernel.Close()
	}
	r.open = false
}
