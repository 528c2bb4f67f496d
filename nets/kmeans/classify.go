package kmeans

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result is what Classify gives.
type Result = nets.Prediction

// Classify gives each row's cluster, and its Euclidean distance from the centre in scaled space.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.cache.Classify(ctx, device, m.NewClassifier, x)
}

// Predict is Classify, under its name in [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return m.Classify(ctx, device, x)
}

// Classifier is the model's [nets.Classifier].
type Classifier struct {
	searcher codebook.Searcher
	shape    model.Shape
	classes  []int32 // of each cluster
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{shape: model.Shape{Scores: true, Clusters: true, Classes: len(m.centres.Classes) > 0}, classes: m.centres.Labels}
	if err := c.searcher.Open(device, &m.centres, codebook.NoNeighborhood(m.Len(), m.centres.Features, kernel.Euclidean)); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify implements [nets.Classifier].
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto implements [nets.Classifier].
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	return c.searcher.Classify(ctx, x, &c.shape, result, func(x nets.Matrix) error { return c.answer(ctx, x, result) })
}

// answer fills in a result that has the shape for x.
func (c *Classifier) answer(ctx context.Context, x nets.Matrix, result *Result) error {
	result.Winners = result.Clusters
	err := c.searcher.Search(ctx, x, true, func(first int, found []kernel.Nearest) {
		for i, nearest := range found {
			result.Clusters[first+i], result.Scores[first+i] = nearest.Unit, nearest.Distance
		}
	})
	if err == nil {
		model.LookUp(result.Classes, c.classes, result.Clusters)
	}
	return err
}

// Close implements [nets.Classifier].
func (c *Classifier) Close() error { return c.searcher.Close() }
