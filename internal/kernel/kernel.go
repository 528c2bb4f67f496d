// Package kernel is the contract between the algorithms, which own policy, and
// the back ends, which own arithmetic. Callers check arguments; kernels trust them.
package kernel

import "context"

// Backend computes on one device. It is safe for concurrent use; what it
// creates belongs to one goroutine at a time.
type Backend interface {
	Name() string
	Reductions
	NewARTLearner(ARTConfig, Boxes) (ARTLearner, error)
	NewARTClassifier(ARTConfig, Boxes) (ARTClassifier, error)
	NewSOM(config SOMConfig, weights []float32) (SOM, error)
	Close() error
}

// Stride is the length of a padded pattern: shaders read four features at a time.
func Stride(features int) int { return (features + 3) &^ 3 }

// Reductions work on one or more finite values. A tie goes to the lowest index.
type Reductions interface {
	Sum(ctx context.Context, values []float32) (float32, error)
	Min(ctx context.Context, values []float32) (Extreme, error)
	Max(ctx context.Context, values []float32) (Extreme, error)
}

// Extreme is a value and its index.
type Extreme struct {
	Value float32
	Index uint32
}

// Handle is what nets.Device is made of. Converting a device to it reaches the
// back end, which only this module can do.
type Handle struct{ backend Backend }

// NewHandle wraps a back end.
func NewHandle(backend Backend) *Handle { return &Handle{backend} }

// Backend returns the back end, or nil for a nil or zero handle.
func (h *Handle) Backend() Backend {
	if h == nil {
		return nil
	}
	return h.backend
}
