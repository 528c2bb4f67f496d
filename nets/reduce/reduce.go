// Package reduce finds the sum, the least or the greatest of float32 values on a device.
// There must be at least one value, and all must be finite.
package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Sum adds the values pairwise, so that the error grows with the logarithm of their number.
func Sum(ctx context.Context, device *nets.Device, values []float32) (float32, error) {
	return reduce(ctx, device, values, kernel.Backend.Sum)
}

// Min returns the least value, and its first index.
func Min(ctx context.Context, device *nets.Device, values []float32) (value float32, index int, _ error) {
	found, err := reduce(ctx, device, values, kernel.Backend.Min)
	return found.Value, int(found.Index), err
}

// Max returns the greatest value, and its first index.
func Max(ctx context.Context, device *nets.Device, values []float32) (value float32, index int, _ error) {
	found, err := reduce(ctx, device, values, kernel.Backend.Max)
	return found.Value, int(found.Index), err
}

func reduce[T any](ctx context.Context, device *nets.Device, values []float32, run func(kernel.Backend, context.Context, []float32) (T, error)) (none T, _ error) {
	backend, err := model.Backend(device)
	if err != nil {
		return none, err
	}
	if len(values) == 0 || int64(len(values)) > math.MaxInt32 {
		return none, invalid.Errorf("there are %d values: want 1 to %d", len(values), math.MaxInt32)
	}
	if i := slices.IndexFunc(values, func(v float32) bool { return !scaler.Finite(v) }); i >= 0 {
		return none, invalid.Errorf("value %d is %v: values must be finite", i+1, values[i])
	}
	return run(backend, ctx, values)
}
