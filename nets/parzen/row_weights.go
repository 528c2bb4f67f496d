package parzen

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

var errWeighted = invalid.Errorf("windows with weights give only densities, with a given sigma: they take no labels, targets, contamination, unit scaling or further rows, and leave no row out")

// trainWeighted leaves out the rows whose weight is 0.
func trainWeighted(ctx context.Context, device *nets.Device, data nets.Data, config Config) (*Model, Report, error) {
	if err := cmp.Or(model.CheckData(data, 0), model.CheckRowWeights(config.RowWeights, data)); err != nil {
		return nil, Report{}, err
	}
	if config.Sigma == 0 {
		return nil, Report{}, errWeighted
	}
	var rows []int
	var weights []float64
	for row, weight := range config.RowWeights {
		if weight > 0 {
			rows, weights = append(rows, row), append(weights, weight)
		}
	}
	if len(rows) < data.Rows {
		data = data.Subset(rows)
	}
	config.RowWeights = nil
	m, report, err := Train(ctx, device, data, config)
	if err != nil {
		return nil, Report{}, err
	}
	if !m.takesWeights() {
		return nil, Report{}, errWeighted
	}
	m.rowWeights = weights
	return m, report, nil
}

func (m *Model) takesWeights() bool {
	return len(m.stored.Classes) == 0 && !m.stored.Regression() && m.config.Contamination == 0 && m.stored.Scaling.Method != nets.Unit
}

// RowWeights returns the weight of each of [Model.Rows], or nil if they all count alike.
func (m *Model) RowWeights() []float64 { return slices.Clone(m.rowWeights) }

func (m *Model) readRowWeights(f *model.File) (err error) {
	if !f.Has("row_weights") {
		return nil
	}
	m.rowWeights, err = model.Get[float64](f, "row_weights", m.Len())
	if err == nil && (!m.takesWeights() || slices.ContainsFunc(m.rowWeights, func(w float64) bool { return !(w > 0 && w <= math.MaxFloat32) })) {
		return model.Damaged("its rows' weights are out of range")
	}
	return err
}

// withWeightAxis lets the kernel, which counts all rows alike, weigh them. Each row gets one more feature h, which is 0 in a query,
// such that exp(−h²/2σ²) is its weight over the greatest. It also returns the logarithm of that greatest weight over their mean.
func withWeightAxis(rows model.Patterns, weights []float64, sigma float64) (_ model.Patterns, logHeaviest float64) {
	wider, heaviest := model.NewPatterns(rows.Rows, rows.Features+1), math.Log(slices.Max(weights))
	for i, weight := range weights {
		copy(wider.Row(i), rows.Row(i)[:rows.Features])
		wider.Row(i)[rows.Features] = float32(sigma * math.Sqrt(2*(heaviest-math.Log(weight))))
	}
	return wider, heaviest - math.Log(stat.Mean(weights, nil))
}
