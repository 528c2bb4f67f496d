package metrics

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/reservoir"
	"github.com/vkann/vkann/nets/internal/silhouette"
)

// GroupsOf gives each row's cluster or category, or else its winner.
func GroupsOf(p nets.Prediction) []int32 {
	if p.Clusters != nil {
		return p.Clusters
	}
	return p.Winners
}

// adjustedRand is Hubert and Arabie's index, for counts of rows by label and by cluster. It compares the pairs of rows that are
// together in both with the number that chance would give. The rows without a cluster count as one.
func (c *Confusion) adjustedRand() float64 {
	pairs := func(rows int) float64 { return float64(rows) * float64(rows-1) / 2 }
	sumOfPairs := func(counts map[int32]int) (sum float64) {
		for _, cluster := range slices.Sorted(maps.Keys(counts)) {
			sum += pairs(counts[cluster])
		}
		return sum
	}
	labels := slices.Sorted(maps.Keys(c.truths))
	byLabel, byCluster := map[string]map[int32]int{}, map[int32]int{}
	for i, label := range labelset.Respell(nil, labels) {
		counter := c.truths[labels[i]]
		counter.endRun()
		if byLabel[label] == nil {
			byLabel[label] = map[int32]int{}
		}
		for cluster, rows := range counter.counts {
			byLabel[label][cluster] += rows
			byCluster[cluster] += rows
		}
	}
	var inBoth, inLabel float64
	for _, label := range labels {
		rows := 0
		for _, count := range byLabel[label] {
			rows += count
		}
		inBoth, inLabel = inBoth+sumOfPairs(byLabel[label]), inLabel+pairs(rows)
	}
	inCluster := sumOfPairs(byCluster)
	if inBoth == max(inLabel, inCluster) { // the two are the same, which may leave nothing to divide by
		return 1
	}
	byChance := inLabel * inCluster / pairs(c.rows)
	return (inBoth - byChance) / ((inLabel+inCluster)/2 - byChance)
}

// clusterSample keeps some rows with their clusters, for the silhouette.
type clusterSample struct {
	rows     *reservoir.Rows
	clusters []int32
}

// newClusterSample takes fewer rows if they are wide, since all of their pairs are measured.
func newClusterSample(features int) *clusterSample {
	const mostRows, widestForMostRows = 10_000, 256
	if features > widestForMostRows {
		return &clusterSample{rows: reservoir.New(silhouette.MostRows, features)}
	}
	return &clusterSample{rows: reservoir.New(mostRows, features)}
}

func (s *clusterSample) add(x nets.Matrix, clusters []int32) {
	part := nets.Data{Matrix: x}
	for row, cluster := range clusters {
		if place := s.rows.Offer(&part, row); place >= 0 {
			s.clusters = reservoir.Lengthened(s.clusters, s.rows.Rows)
			s.clusters[place] = cluster
		}
	}
}

// silhouette is measured in the model's scaled space.
func (s *clusterSample) silhouette(ctx context.Context, device *nets.Device, m nets.Predictor) (float64, error) {
	backend, err := model.Backend(device)
	if err != nil {
		return 0, err
	}
	x := m.Scaling().Apply(s.rows.Matrix)
	if err := x.Err(); err != nil {
		return 0, err
	}
	for i, v := range x.Values {
		if math.IsNaN(float64(v)) {
			x.Values[i] = kernel.Gap
		}
	}
	mean, err := silhouette.Mean(ctx, backend, model.Padded(x.Values, x.Cols), s.clusters)
	if err == nil && math.IsNaN(mean) { // Fuzzy ART takes values whose squares overflow
		return 0, ErrUndefined
	}
	return mean, err
}
