package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// stored holds the rows of a Parzen or a k-NN model.
type stored struct {
	tiles
	ends []int // of each class's rows
}

func (backend) NewParzen(features int, rows []float32, counts []int) (kernel.Parzen, error) {
	s := stored{newTiles(features, rows), slices.Clone(counts)}
	for class := 1; class < len(counts); class++ {
		s.ends[class] += s.ends[class-1]
	}
	return s, nil
}

func (backend) NewKNN(features int, rows []float32) (kernel.KNN, error) {
	return stored{tiles: newTiles(features, rows)}, nil
}

func (stored) Close() {}

// score is a query's sums so far, each as a multiple of its nearest row's term.
type score struct {
	nearest float32
	sums    []float64
}

func (s *score) rebase(nearest, rate float32) {
	if nearest < s.nearest {
		factor := math.Exp(float64(nearest-s.nearest) * float64(rate))
		for class := range s.sums {
			s.sums[class] *= factor
		}
		s.nearest = nearest
	}
}

func (s stored) Estimate(ctx context.Context, queries []float32, window kernel.GaussianKernel, shares []float32, densities []kernel.Density) error {
	defer kernel.Computing(ctx)()
	classes := len(s.ends)
	return s.scan(ctx, queries, squared, func(from, to int) (visitor, func()) {
		scores := make([]score, to-from)
		for i := range scores {
			scores[i] = score{math.MaxFloat32, make([]float64, classes)}
		}
		visit := func(q, first int, distances []float32) {
			if own := q*window.LeaveOut - first; window.LeaveOut > 0 && own >= 0 && own < len(distances) {
				distances[own] = float32(math.Inf(1))
			}
			score := &scores[q-from]
			score.rebase(simd.Least(distances), window.Rate)
			for class, _ := slices.BinarySearch(s.ends, first+1); len(distances) > 0; class++ {
				count := min(len(distances), s.ends[class]-first)
				score.sums[class] += float64(simd.SumDecays(distances[:count], score.nearest, window.Rate))
				distances, first = distances[count:], first+count
			}
		}
		return visit, func() {
			for i, score := range scores {
				total := 0.0
				for _, sum := range score.sums {
					total += sum
				}
				for class, sum := range score.sums {
					shares[(from+i)*classes+class] = float32(sum / total)
				}
				densities[from+i] = kernel.Density{Nearest: score.nearest, Relative: float32(total)}
			}
		}
	})
}

func (s stored) Nearest(ctx context.Context, queries []float32, k int, found []kernel.Neighbor) error {
	defer kernel.Computing(ctx)()
	for i := range found {
		found[i] = kernel.Neighbor{Squared: math.MaxFloat32, Row: -1}
	}
	visit := func(q, first int, distances []float32) {
		best := found[q*k:][:k]
		for i := 0; ; i++ {
			i += simd.FirstBelow(distances[i:], best[k-1].Squared)
			if i == len(distances) {
				return
			}
			place := k - 1
			for ; place > 0 && distances[i] < best[place-1].Squared; place-- {
				best[place] = best[place-1]
			}
			best[place] = kernel.Neighbor{Squared: distances[i], Row: int32(first + i)}
		}
	}
	return s.scan(ctx, queries, squared, func(int, int) (visitor, func()) { return visit, func() {} })
}
