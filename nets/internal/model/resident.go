package model

import (
	"fmt"
	"sync"
	"sync/atomic"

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
	device atomic.Pointer[nets.Device] // nil unless it is open
}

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
	if err == nil {
		r.device.Store(device)
	}
	return err
}

// check reports a closed classifier or device.
func (r *Resident[K]) check() error {
	device := r.device.Load()
	if device == nil {
		return fmt.Errorf("classifier %w; make another with NewClassifier", nets.ErrClosed)
	}
	_, err := Backend(device)
	return err
}

// Hold gives work the kernel to itself.
func (r *Resident[K]) Hold(work func(K) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.check(); err != nil {
		return err
	}
	return work(r.kernel)
}

// Close frees the kernel. Closing again does nothing.
func (r *Resident[K]) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device.Swap(nil) != nil {
		r.kernel.Close()
	}
}
