package vulkan

import (
	"context"
	"slices"
	"time"

	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
)

// trial is a job that tuning times. It adds the device's time to elapsed, and may change the back end's shape.
type trial func(ctx context.Context, b *backend, elapsed *time.Duration) (results []float32, _ error)

// noise returns count seeded values between ±1.
func noise(count, stream int) []float32 {
	values, draw := make([]float32, count), seeded.Uniform(1, stream)
	for i := range values {
		values[i] = float32(draw())
	}
	return values
}

// timeSecond makes a call twice and adds the second's time to elapsed, because the first builds the shaders and finds the pace.
func (b *backend) timeSecond(elapsed *time.Duration, call func() error) error {
	if err := call(); err != nil {
		return err
	}
	took, err := b.clock.Time(call)
	*elapsed += took
	return err
}

func inTurn(first, second trial) trial {
	return func(ctx context.Context, b *backend, elapsed *time.Duration) ([]float32, error) {
		results, err := first(ctx, b, elapsed)
		if err != nil {
			return nil, err
		}
		more, err := second(ctx, b, elapsed)
		return slices.Concat(results, more), err
	}
}

// productTrial uses only one class's tile. It loads each operand both along k and across it.
func productTrial(class, m, n, k int) trial {
	left, right := noise(m*k, 1), noise(k*n, 2)
	for i := range right {
		right[i] /= 16 // which keeps the sums near 1
	}
	return func(ctx context.Context, b *backend, elapsed *time.Duration) ([]float32, error) {
		b.shape.gemm.tiles = b.shape.gemm.tiles[class : class+1]
		results := make([]float32, 2*m*n)
		for i, transposed := range []bool{false, true} {
			p := kernel.Product{Batch: 1, M: m, N: n, K: k, TransposeA: transposed, TransposeB: transposed}
			err := b.timeSecond(elapsed, func() error { return b.Multiply(ctx, p, left, right, nil, results[i*m*n:][:m*n]) })
			if err != nil {
				return nil, err
			}
		}
		return results, nil
	}
}

func noiseRows(count, features int) kernel.Rows {
	return kernel.Rows{Values: noise(count*features, 1), Features: features, Stride: features}
}

// nearestTrial gives the neighbours' numbers. Its features, like parzenTrial's, are whole quads.
func nearestTrial(count, rowCount, features int) trial {
	const k = 5
	rows, queries := noiseRows(rowCount, features), noise(count*features, 2)
	return func(ctx context.Context, b *backend, elapsed *time.Duration) (results []float32, _ error) {
		index, err := b.NewIndex(rows, kernel.Euclidean)
		if err != nil {
			return nil, err
		}
		defer index.Close()
		found := make([]kernel.Neighbor, count*k)
		err = b.timeSecond(elapsed, func() error { return index.Nearest(ctx, kernel.OnHost(queries), k, found) })
		for _, neighbor := range found {
			results = append(results, float32(neighbor.Row))
		}
		return results, err
	}
}

// parzenTrial gives two classes' shares.
func parzenTrial(count, rowCount, features int) trial {
	rows, queries := noiseRows(rowCount, features), noise(count*features, 2)
	return func(ctx context.Context, b *backend, elapsed *time.Duration) ([]float32, error) {
		windows, err := b.NewParzen(rows, []int{rowCount / 2, rowCount - rowCount/2})
		if err != nil {
			return nil, err
		}
		defer windows.Close()
		shares, densities := make([]float32, 2*count), make([]kernel.Density, count)
		return shares, b.timeSecond(elapsed, func() error {
			return windows.Estimate(ctx, kernel.OnHost(queries), kernel.GaussianKernel{Rate: 1}, shares, densities)
		})
	}
}
