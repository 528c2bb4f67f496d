// Package silhouette measures how well rows are clustered, by Rousseeuw's silhouette. Distances are Euclidean.
//
// Rows may have gaps, which are passed over. Filling them from the clusters would favour whichever clusters they were filled from.
package silhouette

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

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

// Measure takes each row's group, and the number of groups. It is for comparing several ways to join them.
func Measure(ctx context.Context, backend kernel.Backend, rows model.Patterns, groups []int32, count int) (Distances, error) {
	sums := mat.NewDense(rows.Rows, count, nil)
	return Distances{groups, sums}, sumDistances(ctx, backend, rows, groups, count, func(row int, totals []float64) { sums.SetRow(row, totals) })
}

// Mean is the rows' mean silhouette. A row whose cluster is negative has none, and so a silhouette of 0.
func Mean(ctx context.Context, backend kernel.Backend, rows model.Patterns, clusters []int32) (float64, error) {
	var sizes []float64
	numbers, groups := map[int32]int32{}, make([]int32, len(clusters))
	for row, cluster := range clusters {
		if _, known := numbers[cluster]; !known || cluster < 0 {
			numbers[cluster], sizes = int32(len(sizes)), append(sizes, 0)
		}
		groups[row] = numbers[cluster]
		sizes[groups[row]]++
	}
	silhouettes := make([]float64, len(groups))
	err := sumDistances(ctx, backend, rows, groups, len(sizes), func(row int, totals []float64) { silhouettes[row] = ofRow(totals, sizes, int(groups[row])) })
	return stat.Mean(silhouettes, nil), err
}

// sumDistances passes use each row's summed distance from the rows of each group, from several goroutines. A squared distance is
// |x|² + |y|² − 2x·y, about the mean. Where those terms nearly cancel, or a row has a gap, it is taken from the differences instead.
func sumDistances(ctx context.Context, backend kernel.Backend, rows model.Patterns, groups []int32, count int, use func(row int, totals []float64)) error {
	const mostProducts, leastShare = 1 << 22, 1e-4
	n, stride, gain := rows.Rows, rows.Stride, model.Magnification(0, rows)
	centred, squares, hasGap := centre(rows, gain), make([]float64, n), make([]bool, n)
	for i, v := range centred {
		squares[i/stride] += float64(v) * float64(v)
		hasGap[i/stride] = hasGap[i/stride] || rows.Values[i] == kernel.Gap
	}
	block := min(n, max(1, mostProducts/n))
	products := make([]float32, block*n)
	for first := 0; first < n; first += block {
		size := min(block, n-first)
		product := kernel.Product{Batch: 1, M: size, N: n, K: stride, TransposeB: true}
		if err := backend.Multiply(ctx, product, centred[first*stride:][:size*stride], centred, nil, products[:size*n]); err != nil {
			return err
		}
		if err := parallel.For(ctx, size, 8*n, func(from, to int) {
			totals := make([]float64, count)
			for i := first + from; i < first+to; i++ {
				clear(totals)
				for j, product := range products[(i-first)*n:][:n] {
					lengths := squares[i] + squares[j]
					square := lengths - 2*float64(product)
					if square < leastShare*lengths || hasGap[i] || hasGap[j] {
						if exact, shared := squaredDistance(rows.Row(i)[:rows.Features], rows.Row(j)); shared {
							square = gain * gain * exact
						}
					}
					totals[groups[j]] += math.Sqrt(max(0, square))
				}
				use(i, totals)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// centre takes away each feature's mean, which also stands in for its gaps.
func centre(rows model.Patterns, gain float64) []float32 {
	sums, counts, centred := make([]float64, rows.Stride), make([]float64, rows.Stride), make([]float32, len(rows.Values))
	for i, v := range rows.Values {
		if v != kernel.Gap {
			sums[i%rows.Stride] += float64(v)
			counts[i%rows.Stride]++
		}
	}
	for i, v := range rows.Values {
		if j := i % rows.Stride; v != kernel.Gap {
			centred[i] = float32(gain * (float64(v) - sums[j]/counts[j]))
		}
	}
	return centred
}

// squaredDistance sums over the features that both rows have, and scales that up to all the features, as scikit-learn's
// nan_euclidean does. It fails if they share none.
func squaredDistance(x, y []float32) (square float64, ok bool) {
	shared := 0
	for j, v := range x {
		if v != kernel.Gap && y[j] != kernel.Gap {
			difference := float64(v) - float64(y[j])
			square, shared = square+difference*difference, shared+1
		}
	}
	return square * float64(len(x)) / float64(shared), shared > 0
}
