package kmeans

import (
	"cmp"
	"context"
	"math"

	"github.com/vkann/vkann/internal/base/large"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaler"
)

// Distances gives each row's Euclidean distance from every centre, in scaled space. The rows must be in memory, and have no gaps.
//
// The device finds |x − w|² = |x|² − 2x·w + |w|² by a matrix product, with the origin among the centres. Where those terms
// nearly cancel, the host takes the differences instead.
func (m *Model) Distances(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Matrix, error) {
	const blockValues = 1 << 20
	backend, err := model.Backend(device)
	x = x.Expanded()
	if err := cmp.Or(err, model.CheckMatrix(x, m.centres.Features)); err != nil {
		return nets.Matrix{}, err
	}
	centres, k := m.centres.Weights, m.Len()
	origin, shifted, squares := meanOf(centres), model.NewPatterns(k, x.Cols), make([]float32, k)
	for i := range k {
		squares[i] = subtract(shifted.Row(i), centres.Row(i), origin)
	}
	shifted.Values = model.Times(shifted.Values, -2)

	distances := nets.Matrix{Rows: x.Rows, Cols: k, Values: large.Make[float32](x.Rows * k)}
	size := min(x.Rows, max(1, blockValues/max(k, centres.Stride)))
	scaled, moved, rowSquares := model.NewPatterns(size, x.Cols), model.NewPatterns(size, x.Cols), make([]float32, size)
	for first := 0; first < x.Rows; first += size {
		rows := min(size, x.Rows-first)
		block := distances.Slice(first, first+rows)
		if err := scaled.Scale(ctx, &m.centres.Scaling, x, scaler.RowRange(first, rows)); err != nil {
			return nets.Matrix{}, err
		}
		if err := parallel.For(ctx, rows, centres.Stride, func(start, end int) {
			for i := start; i < end; i++ {
				rowSquares[i] = subtract(moved.Row(i), scaled.Row(i), origin)
			}
		}); err != nil {
			return nets.Matrix{}, err
		}
		product := kernel.Product{Batch: 1, M: rows, N: k, K: centres.Stride, TransposeB: true}
		if err := backend.Multiply(ctx, product, moved.Values[:rows*centres.Stride], shifted.Values, squares, block.Values); err != nil {
			return nets.Matrix{}, err
		}
		if err := parallel.For(ctx, rows, 4*k, func(start, end int) {
			for i := start; i < end; i++ {
				finishDistances(block.Row(i), scaled.Row(i), rowSquares[i], centres, squares)
			}
		}); err != nil {
			return nets.Matrix{}, err
		}
	}
	return distances, nil
}

// finishDistances turns |w|² − 2x·w into the distance, for each centre w.
func finishDistances(sums, x []float32, rowSquare float32, centres model.Patterns, squares []float32) {
	const leastShare, leastSquare = 1.0 / 32, 1e-30 // below which the sum has lost 5 bits, or its terms have underflowed
	for c, sum := range sums {
		square := float64(sum + rowSquare)
		if !(square > float64((rowSquare+squares[c])*leastShare+leastSquare)) {
			square = squaredDistance(x, centres.Row(c))
		}
		sums[c] = float32(math.Sqrt(square))
	}
}

// squaredDistance is above 0 for any difference at all, since float64 holds the square of the least float32.
func squaredDistance(a, b []float32) (sum float64) {
	for i := range a {
		difference := float64(a[i]) - float64(b[i])
		sum += difference * difference
	}
	return sum
}

// subtract sets to = x − origin, and returns its squared length.
func subtract(to, x, origin []float32) float32 {
	square := 0.0
	for j, v := range x {
		to[j] = v - origin[j]
		square += float64(to[j]) * float64(to[j])
	}
	return float32(square)
}

func meanOf(rows model.Patterns) []float32 {
	mean := make([]float32, rows.Stride)
	for i, v := range rows.Values {
		mean[i%rows.Stride] += v / float32(rows.Rows)
	}
	return mean
}
