// Package kernel is the contract between the algorithms, which own policy, and
// the back ends, which own arithmetic. Callers check arguments; kernels trust them.
package kernel

import (
	"context"
	"errors"
	"sync/atomic"
)

// Backend computes on one device. It is safe for concurrent use; what it
// creates belongs to one goroutine at a time.
type Backend interface {
	Name() string
	Reductions
	NewARTLearner(ARTConfig, Boxes) (ARTLearner, error)
	NewARTClassifier(ARTConfig, Boxes) (ARTClassifier, error)
	NewSOM(config SOMConfig, weights []float32) (SOM, error)
	// Multiply fills c. The bias is nil, or has N values for each product.
	Multiply(ctx context.Context, p Product, a, b, bias, c []float32) error
	// NewMLPTrainer may go on reading the examples until it is closed.
	NewMLPTrainer(training MLPTraining, examples Input[float32], state MLPState) (MLPTrainer, error)
	// NewMLPStepper takes no Rows or Scheme. Batch is the most examples in one call.
	NewMLPStepper(training MLPTraining, state MLPState) (MLPStepper, error)
	NewMLP(layers Layers, weights []float32) (MLP, error)
	// NewParzen takes the number of rows in each class, none of which is 0.
	// It may go on reading the rows until it is closed, and so may NewIndex.
	NewParzen(rows Rows, counts []int) (Parzen, error)
	// NewParzenRegression takes a column of standardised values for each target.
	NewParzenRegression(rows Rows, targets [][]float32) (Parzen, error)
	// NewIndex takes Euclidean or Manhattan.
	NewIndex(rows Rows, metric Metric) (Index, error)
	// NewVision takes nets that are Small, or nil.
	NewVision(nets *PixelNets) (Vision, error)
	Close() error
}

// ErrWrongResults means that a device failed the check that a kernel gets before its first use.
var ErrWrongResults = errors.New("the device computes wrong results")

// Shareable is a kernel whose weights several goroutines can read at once, without a lock.
type Shareable[K any] interface {
	// Share ends any learning. Any goroutine may call fork, even after Close, for a kernel over the same weights with
	// scratch space of its own. Such a kernel needs no Close, and allocates nothing for small calls after the first few.
	Share() (fork func() K)
}

// MaxValue bounds float patterns, so that no sum of squares overflows.
const MaxValue = 1e15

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
type Handle struct {
	backend Backend
	closed  *atomic.Bool
}

// NewHandle wraps a back end.
func NewHandle(backend Backend) *Handle { return &Handle{backend, new(atomic.Bool)} }

// Backend returns the back end, or nil for a nil or zero handle.
func (h *Handle) Backend() Backend {
	if h == nil {
		return nil
	}
	return h.backend
}

// Inner is the back end that holds the device's matrices. It is Backend, unless that only passes work on to others.
func (h *Handle) Inner() Backend {
	if outer, wraps := h.Backend().(interface{ Inner() Backend }); wraps {
		return outer.Inner()
	}
	return h.Backend()
}

// Name is the back end's.
func (h *Handle) Name() string {
	if h.Backend() == nil {
		return "no device"
	}
	return h.backend.Name()
}

// Closed reports whether a back end has been closed.
func (h *Handle) Closed() bool { return h.closed.Load() }

// Close closes the back end, if there is one that is open.
func (h *Handle) Close() error {
	if h.Backend() == nil || h.closed.Swap(true) {
		return nil
	}
	return h.backend.Close()
}
