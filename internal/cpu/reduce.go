package cpu

import (
	"context"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// leafSize is fixed, so that a sum does not depend on the number of cores.
const leafSize = 4096

func leaves[T any](ctx context.Context, values []float32, reduce func(first int, leaf []float32) T) ([]T, error) {
	results := make([]T, (len(values)+leafSize-1)/leafSize)
	return results, parallel.For(ctx, len(results), leafSize, func(from, to int) {
		for i := from; i < to; i++ {
			results[i] = reduce(i*leafSize, values[i*leafSize:min(len(values), (i+1)*leafSize)])
		}
	})
}

func treeSum(values []float32) (sum float32) {
	if half := len(values) / 2; half > 16 {
		return treeSum(values[:half]) + treeSum(values[half:])
	}
	for _, v := range values {
		sum += v
	}
	return sum
}

func (backend) Sum(ctx context.Context, values []float32) (float32, error) {
	sums, err := leaves(ctx, values, func(_ int, leaf []float32) float32 { return treeSum(leaf) })
	return treeSum(sums), err
}

func (backend) Min(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return extreme(ctx, values, 1)
}

func (backend) Max(ctx context.Context, values []float32) (kernel.Extreme, error) {
	return extreme(ctx, values, -1)
}

// extreme finds the first least of sign·values.
func extreme(ctx context.Context, values []float32, sign float32) (kernel.Extreme, error) {
	found, err := leaves(ctx, values, func(first int, leaf []float32) int {
		best := 0
		for i, v := range leaf {
			if sign*v < sign*leaf[best] {
				best = i
			}
		}
		return first + best
	})
	best := 0
	for _, i := range found {
		if sign*values[i] < sign*values[best] {
			best = i
		}
	}
	return kernel.Extreme{Value: values[best], Index: uint32(best)}, err
}
