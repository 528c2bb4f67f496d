package kmeans

import (
	"context"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result has an entry for each row.
type Result struct {
	// Clusters holds the nearest centres. [Model.Label] names them.
	Clusters []int32
	// Distances holds each row's Euclidean distance from its centre, in scaled space.
	Distances []float32
}

func (r *Result) resize(rows int) {
	r.Clusters, r.Distances = model.Resize(r.Clusters, rows), model.Resize(r.Distances, rows)
}

func (r *Result) set(first int, found []kernel.Nearest) {
	for i, nearest := range found {
		r.Clusters[first+i], r.Distances[first+i] = nearest.Unit, nearest.Distance
	}
}

// Classify finds each row's cluster.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Predict implements [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Prediction, error) {
	result, err := m.Classify(ctx, device, x)
	return nets.Prediction{Winners: result.Clusters, Scores: result.Distances, Classes: m.centres.ClassesOf(result.Clusters, m.centres.Labels)}, err
}

// Classifier keeps a model's centres on a device until it is closed. Concurrent calls run side by side on cpu, and elsewhere take turns.
type Classifier struct{ searcher codebook.Searcher }

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := new(Classifier)
	if err := c.searcher.Open(device, &m.centres, codebook.InARow(m.Len(), m.centres.Features, kernel.Euclidean)); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify finds each row's cluster.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (Result, error) {
	var result Result
	return model.Checked(&result, c.ClassifyInto(ctx, x, &result))
}

// ClassifyInto is Classify into a result, whose slices it overwrites if they have room. On cpu, calls for a few rows
// allocate nothing after the first few. Each goroutine needs a result of its own. After an error, its contents mean nothing.
func (c *Classifier) ClassifyInto(ctx context.Context, x nets.Matrix, result *Result) error {
	if err := c.searcher.Check(x, result != nil); err != nil {
		return err
	}
	result.resize(x.Rows)
	return c.searcher.Search(ctx, x, result.set)
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.searcher.Close() }
