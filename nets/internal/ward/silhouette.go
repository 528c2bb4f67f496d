package ward

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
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
	distances, err := silhouette.Measure(ctx, backend, rows, groups, most)
	if err != nil {
		return nil, err
	}
	for count := 2; count <= most; count++ {
		within := make([]int32, most)
		for point, cluster := range t.Cut(count) {
			within[finest[point]] = cluster
		}
		scores = append(scores, distances.Mean(within))
	}
	return scores, nil
}
