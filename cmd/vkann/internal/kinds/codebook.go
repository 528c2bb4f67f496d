package kinds

import (
	"context"

	"github.com/vkann/vkann/cmd/vkann/internal/trained"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/dataset"
)

// codebook is a map or k-means.
type codebook interface {
	trained.Codebook
	Weights() nets.Matrix
	Codebook() nets.Matrix
}

func exportWeights(m codebook, unscaled bool) ([]string, nets.Matrix) {
	if unscaled {
		return m.Schema().FeatureNames(), m.Codebook()
	}
	return m.Schema().FeatureNames(), m.Weights()
}

func codebookDetails(m codebook, parameters any) map[string]any {
	details := map[string]any{"parameters": parameters, "hits": m.Hits(), "weights": rowsOf(m.Weights())}
	if len(m.Classes()) > 0 {
		details["labels"] = m.Legend().Labels()
	}
	return details
}

// loadWeights reads the file of --init, whose columns are data's features.
func (r *Run) loadWeights(ctx context.Context, path string, data nets.Data) (nets.Matrix, error) {
	features := nets.Schema{Columns: data.Schema.Columns, Means: make([]float32, data.Cols)}
	start, _, err := dataset.Load(ctx, []string{path}, dataset.Options{Model: &features, Stdin: r.Input.Stdin})
	return start.Matrix, err
}
