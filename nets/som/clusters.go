package som

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/seeded"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/linkage"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// findClusters merges the units, and returns the scores if it chose the number of clusters. A unit that Ward's method leaves out
// joins the one with the nearest weights.
func (t *trainer) findClusters(ctx context.Context) (scores map[int]float64, err error) {
	tree, leaves, err := t.mergeUnits(ctx)
	if err != nil {
		return nil, err
	}
	count := t.config.Clusters
	if count == AutoClusters {
		scores, err = t.scoreCuts(ctx, tree, leaves)
		if err == nil {
			count, err = codebook.BestCount(t.rows.Ranks, scores)
		}
		if err != nil {
			return nil, err
		}
	}
	clusters := t.cut(tree, leaves, count)
	if err := t.units.Spread(ctx, t.backend, t.config.metric(), clusters); err != nil {
		return nil, err
	}
	t.clusters = linkage.Renumber(clusters)
	return scores, nil
}

// mergeUnits also lists the units that are the tree's leaves.
func (t *trainer) mergeUnits(ctx context.Context) (tree linkage.Tree, leaves []int, err error) {
	if t.config.Linkage == Average {
		tree, err = linkage.Average(ctx, t.units.Weights)
		return tree, seeded.Sequence(t.Len()), err
	}
	var sizes []float64
	for unit, hits := range t.units.Hits {
		if hits > 0 {
			leaves, sizes = append(leaves, unit), append(sizes, float64(hits))
		}
	}
	if t.config.Clusters > len(leaves) {
		return nil, nil, invalid.Errorf("%d clusters: only %d units of the map won a row; ask for fewer, or use a larger grid", t.config.Clusters, len(leaves))
	}
	tree, err = linkage.Ward(ctx, t.backend, t.compared(t.units.Weights.Select(leaves)), sizes)
	return tree, leaves, err
}

// cut gives each unit's cluster, or −1 for one that is no leaf.
func (t *trainer) cut(tree linkage.Tree, leaves []int, count int) []int32 {
	if t.config.Linkage == Average {
		count = tree.Untied(min(count, len(leaves)))
	}
	clusters := slices.Repeat([]int32{-1}, t.Len())
	for i, cluster := range tree.Cut(count) {
		clusters[leaves[i]] = cluster
	}
	return clusters
}

// scoreCuts gives the mean silhouette of a sample of the rows, by the number of clusters.
func (t *trainer) scoreCuts(ctx context.Context, tree linkage.Tree, leaves []int) (map[int]float64, error) {
	rows, err := t.rows.Sample(ctx, silhouette.MostRows, t.config.Seed)
	if err != nil {
		return nil, err
	}
	found := make([]kernel.Nearest, rows.Rows)
	if err := t.resident.Search(ctx, kernel.OnHost(rows.Values), true, found); err != nil {
		return nil, err
	}
	winners, clusterings := codebook.Winners(found), map[int][]int32{}
	for count := 2; count <= min(codebook.MostAutoClusters, len(leaves)); count++ {
		clusterings[count] = make([]int32, len(winners))
		model.LookUp(clusterings[count], t.cut(tree, leaves, count), winners)
	}
	return codebook.Silhouettes(ctx, t.backend, t.compared(rows), clusterings)
}

// compared turns a cosine map's points into directions, in place, since Ward's method is Euclidean.
func (t *trainer) compared(points model.Patterns) model.Patterns {
	for i := 0; t.config.Metric == Cosine && i < points.Rows; i++ {
		row := points.Row(i)
		length := blas32.Nrm2(blas32.Vector{N: len(row), Inc: 1, Data: row})
		for j := 0; length > 0 && j < len(row); j++ {
			row[j] /= length
		}
	}
	return points
}
