package som

import (
	"context"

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

func (r *Result) resize(rows int) {
	*r = Result{Units: model.Resize(r.Units, rows), Distances: model.Resize(r.Distances, rows), ApartByRow: model.Resize(r.ApartByRow, rows)}
}

func (r *Result) set(first int, found []kernel.Nearest, l lattice.Lattice) {
	for i, nearest := range found {
		apart := nearest.RunnerUp >= 0 && !l.Adjacent(int(nearest.Unit), int(nearest.RunnerUp))
		r.Units[first+i], r.Distances[first+i], r.ApartByRow[first+i] = nearest.Unit, nearest.Distance, apart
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

// Classifier keeps a model's weights on a device until it is closed. Concurrent calls run side by side on cpu, and elsewhere take turns.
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
	return c.searcher.Search(ctx, x, func(first int, found []kernel.Nearest) { result.set(first, found, c.lattice) })
}

// Close frees what the classifier holds on its device.
func (c *Classifier) Close() { c.searcher.Close() }
