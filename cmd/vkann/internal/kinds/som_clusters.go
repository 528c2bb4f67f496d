package kinds

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
)

func (m somModel) grouping() *trained.Grouping {
	clusters := m.Clusters()
	if clusters == nil {
		return nil
	}
	return &trained.Grouping{Column: "cluster", Map: func() trained.Model { return m.byCluster() }, Of: func(p trained.Prediction) []int32 {
		groups := make([]int32, len(p.Winners))
		for i, unit := range p.Winners {
			groups[i] = clusters[unit]
		}
		return groups
	}}
}

// mapClusters describes a map with its clusters in place of its units.
type mapClusters struct {
	somModel
	hits   []int
	labels []string
}

// byCluster gives a cluster the label whose units have the most hits in it.
func (m somModel) byCluster() mapClusters {
	type vote struct {
		cluster int32
		label   string
	}
	clusters, votes := m.Clusters(), map[vote]int{}
	count := slices.Max(clusters) + 1
	c := mapClusters{m, make([]int, count), make([]string, count)}
	for unit, hits := range m.Hits() {
		cluster, label := clusters[unit], m.Label(unit)
		c.hits[cluster] += hits
		votes[vote{cluster, label}] += hits
		if votes[vote{cluster, label}] > votes[vote{cluster, c.labels[cluster]}] {
			c.labels[cluster] = label
		}
	}
	return c
}

func (c mapClusters) Hits() []int { return c.hits }

func (c mapClusters) Legend() trained.Legend {
	return trained.ClusterLegend(len(c.hits), func(cluster int) string {
		if cluster < 0 {
			return ""
		}
		return c.labels[cluster]
	})
}

func (c mapClusters) Weights() nets.Matrix {
	units, clusters := c.somModel.Weights(), c.Clusters()
	means := mat.NewDense(len(c.hits), units.Cols, nil)
	for unit, hits := range c.somModel.Hits() {
		mean, share := means.RawRowView(int(clusters[unit])), float64(hits)/float64(max(1, c.hits[clusters[unit]]))
		for j, w := range units.Row(unit) {
			mean[j] += share * float64(w)
		}
	}
	weights := nets.FromGonum(means)
	weights.Remainders = nil
	return weights
}

func (c mapClusters) Codebook() nets.Matrix { return c.Scaling().Invert(c.Weights()) }

func (c mapClusters) Export(unscaled bool) ([]string, nets.Matrix) { return exportWeights(c, unscaled) }
