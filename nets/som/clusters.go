package som

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
	"github.com/vkann/vkann/nets/internal/ward"
)

const mostAutoClusters = 30

// findClusters merges the units that have hits. Each of the others joins the one with the nearest weights.
func (t *trainer) findClusters(ctx context.Context) (_ []int32, err error) {
	count := t.config.Clusters
	if count == 0 {
		return nil, nil
	}
	var hit []int
	var sizes []float64
	for unit, hits := range t.units.Hits {
		if hits > 0 {
			hit, sizes = append(hit, unit), append(sizes, float64(hits))
		}
	}
	if count > len(hit) {
		return nil, invalid.Errorf("%d clusters: only %d units of the map won a row; ask for fewer, or use a larger grid", count, len(hit))
	}
	tree, err := ward.Merge(ctx, t.backend, t.compared(t.units.Weights.Select(hit)), sizes)
	if err != nil {
		return nil, err
	}
	if count == AutoClusters {
		rows, err := t.rows.Sample(ctx, silhouette.MostRows, t.config.Seed)
		if err != nil {
			return nil, err
		}
		found, leaves := make([]kernel.Nearest, rows.Rows), make([]int, rows.Rows)
		if err := t.resident.Search(ctx, kernel.OnHost(rows.Values), true, found); err != nil {
			return nil, err
		}
		for i, nearest := range found {
			leaves[i], _ = slices.BinarySearch(hit, int(nearest.Unit))
			codebook.FillGaps(rows.Row(i), t.units.Weights.Row(int(nearest.Unit)))
		}
		if count, err = tree.BestCut(ctx, t.backend, t.compared(rows), leaves, mostAutoClusters); err != nil {
			return nil, err
		}
	}
	clusters := slices.Repeat([]int32{-1}, t.Len())
	for i, cluster := range tree.Cut(count) {
		clusters[hit[i]] = cluster
	}
	if err := t.units.Spread(ctx, t.backend, t.config.metric(), clusters); err != nil {
		return nil, err
	}
	return ward.Renumber(clusters), nil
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
