package model

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/vkann/vkann/nets"
)

// Cache keeps a model's classifier on the device that it last ran on, so that a small query does not pay for
// putting it there. The classifier must not point to the model, and is closed once the model is garbage.
type Cache[C nets.Classifier] struct {
	opening sync.Mutex
	current atomic.Pointer[cached[C]]
}

type cached[C any] struct {
	device     *nets.Device
	classifier C
}

// Classify answers with the cache's classifier.
func (c *Cache[C]) Classify(ctx context.Context, device *nets.Device, open func(*nets.Device) (C, error), x nets.Matrix) (p nets.Prediction, err error) {
	err = c.Use(device, open, func(classifier C) error {
		p, err = classifier.Classify(ctx, x)
		return err
	})
	return p, err
}

// Use gives work the classifier for a device, and opens one if need be.
func (c *Cache[C]) Use(device *nets.Device, open func(*nets.Device) (C, error), work func(C) error) error {
	entry, err := c.on(device, open)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(entry)
	return work(entry.classifier)
}

func (c *Cache[C]) on(device *nets.Device, open func(*nets.Device) (C, error)) (*cached[C], error) {
	if entry := c.current.Load(); entry != nil && entry.device == device {
		return entry, nil
	}
	c.opening.Lock()
	defer c.opening.Unlock()
	entry := c.current.Load()
	if entry == nil || entry.device != device {
		classifier, err := open(device)
		if err != nil {
			return nil, err
		}
		entry = &cached[C]{device, classifier}
		runtime.AddCleanup(entry, func(classifier C) { go classifier.Close() }, classifier)
		c.current.Store(entry)
	}
	return entry, nil
}
