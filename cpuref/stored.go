package cpuref

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
)

// stored holds the rows of a Parzen or a k-NN model.
type stored struct {
	stride int
	rows   []float64
	counts []int
}

func (backend) NewParzen(features int, rows []float32, counts []int) (kernel.Parzen, error) {
	return stored{kernel.Stride(features), widen(rows), counts}, nil
}

func (backend) NewKNN(features int, rows []float32) (kernel.KNN, error) {
	return stored{stride: kernel.Stride(features), rows: widen(rows)}, nil
}

// each passes on every query's squared distances from all rows.
func (s stored) each(ctx context.Context, queries []float32, use func(query int, squared []float64)) error {
	squared := make([]float64, len(s.rows)/s.stride)
	for q := 0; q < len(queries)/s.stride && ctx.Err() == nil; q++ {
		x := widen(queries[q*s.stride:][:s.stride])
		for i := range squared {
			squared[i] = 0
			for j, w := range s.rows[i*s.stride:][:s.stride] {
				squared[i] += (x[j] - w) * (x[j] - w)
			}
		}
		use(q, squared)
	}
	return ctx.Err()
}

func (s stored) Estimate(ctx context.Context, queries []float32, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	return s.each(ctx, queries, func(q int, squared []float64) {
		if window.LeaveOut > 0 {
			squared[q*window.LeaveOut] = math.Inf(1)
		}
		nearest, scores, total := slices.Min(squared), make([]float64, len(s.counts)), 0.0
		for class, count := range s.counts {
			for _, d := range squared[:count] {
				scores[class] += math.Exp(-float64(window.Rate) * (d - nearest))
			}
			squared, total = squared[count:], total+scores[class]
		}
		for class, score := range scores {
			shares[q*len(scores)+class] = float32(score / total)
		}
		densities[q] = kernel.Density{Nearest: float32(nearest), Relative: float32(total)}
	})
}

func (s stored) Nearest(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	order := make([]int, len(s.rows)/s.stride)
	return s.each(ctx, queries, func(q int, squared []float64) {
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(squared[i], squared[j]), i-j) })
		for place, row := range order[:k] {
			found[q*k+place] = kernel.Neighbor{Squared: float32(squared[row]), Row: int32(row)}
		}
	})
}

func (stored) Close() {}
