// Package silhouette measures how well rows are clustered, by Rousseeuw's silhouette.
package silhouette

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// MostRows bounds a sample, since all of its pairs are measured.
const MostRows = 3000

// Distances has each row's summed distance from the rows of each group.
type Distances struct {
	groups []int32
	sums   *mat.Dense
}

// Mean is the rows' mean silhouette, where each group lies within a cluster.
func (d Distances) Mean(within []int32) (mean float64) {
	sizes, totals := make([]float64, slices.Max(within)+1), make([]float64, slices.Max(within)+1)
	for _, group := range d.groups {
		sizes[within[group]]++
	}
	for i, group := range d.groups {
		clear(totals)
		for other, sum := range d.sums.RawRowView(i) {
			totals[within[other]] += sum
		}
		mean += ofRow(totals, sizes, int(within[group])) / float64(len(d.groups))
	}
	return mean
}

// ofRow is (b − a)/max(a, b), where a is a row's mean distance from the rest of its own cluster, and b that
// from the nearest other. It is 0 for a row that is alone.
func ofRow(totals, sizes []float64, own int) float64 {
	a, b := totals[own]/(sizes[own]-1), math.Inf(1)
	for other, size := range sizes {
		if other != own && size > 0 {
			b = min(b, totals[other]/size)
		}
	}
	if sizes[own] == 1 || a == b || math.IsInf(b, 1) {
		return 0
	}
	return (b - a) / max(a, b)
}

// Measure takes each row's group, and the number of groups. A squared distance is |x|² + |y|² − 2x·y, about the mean.
func Measure(ctx context.Context, backend kernel.Backend, rows model.Patterns, groups []int32, count int) (Distances, error) {
	n, gain, mean := rows.Rows, model.Magnification(0, rows), make([]float64, rows.Stride)
	for i, v := range rows.Values {
		mean[i%rows.Stride] += float64(v) / float64(n)
	}
	centred, products, sums := make([]float32, len(rows.Values)), make([]float32, n*n), mat.NewDense(n, count, nil)
	for i, v := range rows.Values {
		centred[i] = float32(gain * (float64(v) - mean[i%rows.Stride]))
	}
	if err := backend.Multiply(ctx, kernel.Product{Batch: 1, M: n, N: n, K: rows.Stride, TransposeB: true}, centred, centred, nil, products); err != nil {
		return Distances{}, err
	}
	squares := make([]float64, n)
	for i := range squares {
		squares[i] = float64(products[i*n+i])
	}
	return Distances{groups, sums}, parallel.For(ctx, n, 8*n, func(from, to int) {
		for i := from; i < to; i++ {
			own := sums.RawRowView(i)
			for j, product := range products[i*n:][:n] {
				own[groups[j]] += math.Sqrt(max(0, squares[i]+squares[j]-2*float64(product)))
			}
		}
	})
}
