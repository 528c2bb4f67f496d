package ward

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// BestCut returns the number of clusters, from 2 to most, that gives some rows the highest mean silhouette.
// Each row is in the cluster of its leaf, which is one of the tree's points.
func (t Tree) BestCut(ctx context.Context, backend kernel.Backend, rows model.Patterns, leaves []int, most int) (int, error) {
	scores, err := t.silhouettes(ctx, backend, rows, leaves, min(most, len(t)+1))
	if err != nil || len(scores) == 0 {
		return 1, err
	}
	return 2 + floats.MaxIdx(scores), nil
}

// silhouettes scores 2 clusters, then 3, and so on. Each is a union of the finest ones, so the distances are summed once.
func (t Tree) silhouettes(ctx context.Context, backend kernel.Backend, rows model.Patterns, leaves []int, most int) (scores []float64, _ error) {
	finest, groups := t.Cut(most), make([]int32, len(leaves))
	for i, leaf := range leaves {
		groups[i] = finest[leaf]
	}
	sums, err := distanceSums(ctx, backend, rows, groups, most)
	if err != nil {
		return nil, err
	}
	for count := 2; count <= most; count++ {
		within, sizes, totals, score := make([]int32, most), make([]float64, count), make([]float64, count), 0.0
		for point, cluster := range t.Cut(count) {
			within[finest[point]] = cluster
		}
		for _, group := range groups {
			sizes[within[group]]++
		}
		for i, group := range groups {
			clear(totals)
			for other, sum := range sums.RawRowView(i) {
				totals[within[other]] += sum
			}
			score += silhouette(totals, sizes, int(within[group]))
		}
		scores = append(scores, score/float64(len(groups)))
	}
	return scores, nil
}

// silhouette is (b − a)/max(a, b), where a is a row's mean distance from the rest of its own cluster, and b that
// from the nearest other. It is 0 for a row that is alone.
func silhouette(totals, sizes []float64, own int) float64 {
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

// distanceSums gives each row's summed distance from the rows of each group, by |x|² + |y|² − 2x·y about the mean.
func distanceSums(ctx context.Context, backend kernel.Backend, rows model.Patterns, groups []int32, count int) (*mat.Dense, error) {
	n, gain, mean := rows.Rows, model.Magnification(0, rows), make([]float64, rows.Stride)
	for i, v := range rows.Values {
		mean[i%rows.Stride] += float64(v) / float64(n)
	}
	centred, products, sums := make([]float32, len(rows.Values)), make([]float32, n*n), mat.NewDense(n, count, nil)
	for i, v := range rows.Values {
		centred[i] = float32(gain * (float64(v) - mean[i%rows.Stride]))
	}
	if err := backend.Multiply(ctx, kernel.Product{Batch: 1, M: n, N: n, K: rows.Stride, TransposeB: true}, centred, centred, nil, products); err != nil {
		return nil, err
	}
	squares := make([]float64, n)
	for i := range squares {
		squares[i] = float64(products[i*n+i])
	}
	return sums, parallel.For(ctx, n, 8*n, func(from, to int) {
		for i := from; i < to; i++ {
			own := sums.RawRowView(i)
			for j, product := range products[i*n:][:n] {
				own[groups[j]] += math.Sqrt(max(0, squares[i]+squares[j]-2*float64(product)))
			}
		}
	})
}
