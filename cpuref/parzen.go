package cpuref

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

type parzen struct {
	index
	counts []int
}

func (backend) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	return parzen{newIndex(rows), counts}, nil
}

func (p parzen) Estimate(ctx context.Context, queries []float32, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	return p.each(ctx, queries, func(q int, x []float64) {
		leftOut := func(w []float64) bool { return window.LeaveOut && slices.Equal(w, x) }
		others := slices.DeleteFunc(slices.Clone(p.index), leftOut)
		nearest := others[others.nearest(kernel.Euclidean, x, 1)[0].Row]
		rows, scores := p.index, make([]float64, len(p.counts))
		for class, count := range p.counts {
			for _, w := range rows[:count] {
				if !leftOut(w) {
					scores[class] += math.Exp(-float64(window.Rate) * excess(x, w, nearest))
				}
			}
			rows = rows[count:]
		}
		total := floats.Sum(scores)
		for class, score := range scores {
			shares[q*len(scores)+class] = float32(score / total)
		}
		densities[q] = kernel.Density{Nearest: float32(squaredDistance(x, nearest)), Relative: float32(total)}
	})
}

// excess is |x − w|² − |x − nearest|², in a form that keeps its digits for a far x.
func excess(x, w, nearest []float64) (sum float64) {
	for i, r := range nearest {
		sum += (w[i] - r) * (w[i] + r - 2*x[i])
	}
	return max(0, sum)
}
