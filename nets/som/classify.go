package som

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/kernel/lattice"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/codebook"
	"github.com/vkann/vkann/nets/internal/model"
)

// Result has an entry for each row.
type Result struct {
	// Units holds the winners. [Model.Label] names them.
	Units []int32
	// Distances holds each row's distance from its winner, in scaled space and the model's metric.
	Distances []float32
	// Apart counts the rows whose best two units are not adjacent, and ApartByRow marks them.
	Apart      int
	ApartByRow []bool
}

func (r *Result) add(found []kernel.Nearest, l lattice.Lattice) {
	r.Units, r.Distances = slices.Grow(r.Units, len(found)), slices.Grow(r.Distances, len(found))
	for _, nearest := range found {
		r.Units, r.Distances = append(r.Units, nearest.Unit), append(r.Distances, nearest.Distance)
		apart := nearest.RunnerUp >= 0 && !l.Adjacent(int(nearest.Unit), int(nearest.RunnerUp))
		r.ApartByRow = append(r.ApartByRow, apart)
		if apart {
			r.Apart++
		}
	}
}

// QuantizationError is the mean distance.
func (r Result) QuantizationError() (mean float64) {
	for _, distance := range r.Distances {
		mean += float64(distance)
	}
	return mean / float64(max(1, len(r.Distances)))
}

// TopographicError is the share of the rows whose best two units are not adjacent.
func (r Result) TopographicError() float64 { return float64(r.Apart) / float64(max(1, len(r.Units))) }

// Classify finds each row's unit.
func (m *Model) Classify(ctx context.Context, device *nets.Device, x nets.Matrix) (Result, error) {
	return model.ClassifyOnce(ctx, &m.cache, device, m.NewClassifier, x)
}

// Predict implements [nets.Predictor].
func (m *Model) Predict(ctx context.Context, device *nets.Device, x nets.Matrix) (nets.Prediction, error) {
	result, err := m.Classify(ctx, device, x)
	return nets.Prediction{
		Winners: result.Units, Scores: result.Distances,
		Classes: m.units.ClassesOf(result.Units, m.units.Labels), Values: model.Select(m.units.Values, result.Units),
	}, err
}

// Classifier keeps a model's weights on a device until it is closed. Concurrent calls take turns.
type Classifier struct {
	lattice  lattice.Lattice
	searcher codebook.Searcher
}

// NewClassifier puts the model on a device.
func (m *Model) NewClassifier(device *nets.Device) (*Classifier, error) {
	c := &Classifier{lattice: m.config.lattice()}
	if err := c.searcher.Open(device, &m.units, m.config.kernelConfig(m.units.Features)); err != nil {
		return nil, err
	}
	return c, nil
}

// Classify finds each row's unit.
func (c *Classifier) Classify(ctx context.Context, x nets.Matrix) (result Result, err error) {
	err = c.searcher.Search(ctx, x, func(found []kernel.Nearest) { result.add(found, c.lattice) })
	return result, err
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.searcher.Close() }
