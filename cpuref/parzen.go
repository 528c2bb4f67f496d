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
	counts  []int
	targets [][]float32
}

func (backend) NewParzen(rows kernel.Rows, counts []int) (kernel.Parzen, error) {
	return parzen{index: newIndex(rows), counts: counts}, nil
}

func (backend) NewParzenRegression(rows kernel.Rows, targets [][]float32) (kernel.Parzen, error) {
	return parzen{index: newIndex(rows), targets: targets}, nil
}

func (p parzen) Estimate(ctx context.Context, queries kernel.Input[float32], gaussian kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	return p.each(ctx, queries.Values, func(q int, x []float64) {
		leftOut := func(w []float64) bool { return gaussian.LeaveOut && slices.Equal(w, x) }
		others := slices.DeleteFunc(slices.Clone(p.index), leftOut)
		nearest := others[others.nearest(kernel.Euclidean, x, 1)[0].Row]
		terms := make([]float64, len(p.index))
		for i, w := range p.index {
			if !leftOut(w) {
				terms[i] = math.Exp(-float64(gaussian.Rate) * excess(x, w, nearest))
			}
		}
		var scores []float64
		total := floats.Sum(terms)
		for _, y := range p.targets {
			scores = append(scores, floats.Dot(terms, widen(y)))
		}
		for _, count := range p.counts {
			scores, terms = append(scores, floats.Sum(terms[:count])), terms[count:]
		}
		for k, score := range scores {
			shares[q*len(scores)+k] = float32(score / total)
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
