package codebook

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// MeanVariance is that of the features. Of large data, it is measured on evenly spaced rows.
func (r Rows) MeanVariance(ctx context.Context) (variance float64, _ error) {
	const mostValues, leastRows = 1 << 21, 1000
	numbers := make([]int, min(r.Len, max(leastRows, mostValues/r.Stride)))
	for i := range numbers {
		numbers[i] = parallel.Cut(r.Len, i, len(numbers))
	}
	r, err := r.Filled(ctx)
	if err != nil {
		return 0, err
	}
	rows, err := r.Fetch(ctx, numbers)
	if err != nil {
		return 0, err
	}
	origin, sums, squares := rows.Row(0), make([]float64, r.Features), 0.0
	for i := range rows.Rows {
		for j, v := range rows.Row(i)[:r.Features] {
			difference := float64(v) - float64(origin[j])
			sums[j], squares = sums[j]+difference, squares+difference*difference
		}
	}
	for _, sum := range sums {
		squares -= sum * sum / float64(rows.Rows)
	}
	return max(0, squares) / float64(rows.Rows) / float64(r.Features), nil
}

// WeightedStep is what some units win of rows that have weights.
type WeightedStep struct {
	// Means is laid out as the units are. Where no row has a value, it has the unit's own.
	Means []float32
	// Hits counts the rows whose weight is not 0, and Squares is the weighted sum of their squared distances.
	Hits    []int
	Squares float64
}

// WeightedMeans is for rows on the host.
func (r Rows) WeightedMeans(ctx context.Context, backend kernel.Backend, units model.Patterns, rowWeights []float64) (WeightedStep, error) {
	resident, err := Open(backend, NoNeighborhood(units.Rows, units.Features, kernel.Euclidean), units, r)
	if err != nil {
		return WeightedStep{}, err
	}
	defer resident.Close()
	step := WeightedStep{Means: slices.Clone(units.Values), Hits: make([]int, units.Rows)}
	sums, totals := make([]float64, len(units.Values)), make([]float64, len(units.Values))
	var found []kernel.Nearest
	err = r.each(ctx, func(first int, block Block) error {
		found = parallel.Scratch(found, block.Len)
		if err := resident.Search(ctx, block.Input, true, found); err != nil {
			return err
		}
		for i, nearest := range found {
			weight, start := rowWeights[first+i], int(nearest.Unit)*units.Stride
			if weight == 0 {
				continue
			}
			step.Hits[nearest.Unit]++
			step.Squares += weight * float64(nearest.Distance) * float64(nearest.Distance)
			row := block.Values[i*r.Stride:][:r.Features]
			unitSums, unitTotals := sums[start:][:len(row)], totals[start:][:len(row)]
			for j, v := range row {
				if v != kernel.Gap {
					unitSums[j] += weight * float64(v)
					unitTotals[j] += weight
				}
			}
		}
		return nil
	})
	for i, total := range totals {
		if total > 0 {
			step.Means[i] = float32(sums[i] / total)
		}
	}
	return step, err
}
