package door

import (
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/art"
	"github.com/vkann/vkann/nets/kmeans"
	"github.com/vkann/vkann/nets/mlp"
	"github.com/vkann/vkann/nets/parzen"
	"github.com/vkann/vkann/nets/som"
)

// describe gives what the host knows of a model without asking again. That is all but the rows that k-NN and Parzen keep.
func (c *call) describe(m *heldModel) result {
	s := &m.schema
	described := result{
		"kind": m.Kind(), "summary": m.description.Summary, "answer": m.description.Answer(),
		"columns": s.ColumnNames(), "named": s.Columns != nil, "features": s.FeatureNames(),
		"classes": m.Classes(), "text_labels": s.TextLabels, "targets": s.Targets,
		// Only the reading of a table applies these.
		"needs_table": s.Categorical != nil || s.Missing != "" || s.NoData != nil || s.NoDataText != nil,
	}
	switch own := m.Predictor.(type) {
	case *kmeans.Model:
		described["weights"] = lendExactly(c, own.Codebook())
	case *som.Model:
		width, height := own.Config().Width, own.Config().Height
		described["weights"], described["umatrix"] = lendExactly(c, own.Codebook()), lend(c, own.UMatrix(), height, width)
		described["hits"], described["unit_clusters"] = lendCounts(c, own.Hits()), lend(c, own.Clusters())
	case *art.Model:
		described["boxes"], described["hits"] = c.boxesOf(m, own.Len()), lendCounts(c, m.description.Groups().Counts)
	case *parzen.Model:
		described["sigma"] = own.Config().Sigma
	case *mlp.Model:
		described["layers"] = c.layersOf(own)
	}
	return described
}

// boxesOf gives each category's least values and then its greatest, in the data's own units.
func (c *call) boxesOf(m *heldModel, categories int) *array {
	bounds, features := m.description.Groups().Bounds, len(m.schema.Means)
	boxes := make([]float64, 2*categories*features)
	for category := range categories {
		box := boxes[2*category*features:]
		for j := range features {
			box[j], box[features+j] = bounds(category, j)
		}
	}
	return lend(c, boxes, categories, 2, features)
}

// layersOf gives the weights and the biases of each layer of the best net, for rows in the data's own units.
func (c *call) layersOf(m *mlp.Model) (layers [][2]*array) {
	for _, layer := range m.UnscaledNets()[0] {
		biases := nets.Matrix{Rows: len(layer.Biases), Cols: 1, Values: layer.Biases, Remainders: map[int][]float64{0: layer.BiasRemainders}}
		layers = append(layers, [2]*array{lendExactly(c, layer.Weights), lendExactly(c, biases)})
	}
	return layers
}
