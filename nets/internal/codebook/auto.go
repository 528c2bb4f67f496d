package codebook

import (
	"context"
	"maps"
	"slices"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// MostAutoClusters is the greatest number of clusters that is tried, where their number is left to be chosen.
const MostAutoClusters = 30

// Silhouettes gives the rows' mean silhouette under each of some clusterings, which have each row's cluster and are listed by their
// number of clusters. Rows that share a cluster in all of them form a group, so that the distances are summed only once.
func Silhouettes(ctx context.Context, backend kernel.Backend, rows model.Patterns, clusterings map[int][]int32) (map[int]float64, error) {
	if len(clusterings) == 0 {
		return nil, nil
	}
	groups := make([]int32, rows.Rows)
	for _, clusters := range clusterings {
		parts := map[[2]int32]int32{}
		for row, cluster := range clusters {
			part := [2]int32{groups[row], cluster}
			if _, seen := parts[part]; !seen {
				parts[part] = int32(len(parts))
			}
			groups[row] = parts[part]
		}
	}
	within, scores := make([]int32, slices.Max(groups)+1), map[int]float64{}
	distances, err := silhouette.Measure(ctx, backend, rows, groups, len(within))
	if err != nil {
		return nil, err
	}
	for count, clusters := range clusterings {
		for row, group := range groups {
			within[group] = clusters[row]
		}
		scores[count] = distances.Mean(within)
	}
	return scores, nil
}

// BestCount is the least number of clusters that has the highest score, or 1 if there are no scores.
// Every rank takes the first one's, since their devices may round differently.
func BestCount(group ranks.Group, scores map[int]float64) (int, error) {
	best := 1
	for _, count := range slices.Sorted(maps.Keys(scores)) {
		if best == 1 || scores[count] > scores[best] {
			best = count
		}
	}
	all, err := ranks.Gather(group, best)
	if err != nil {
		return 0, err
	}
	return all[0], nil
}
