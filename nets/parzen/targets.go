package parzen

import (
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// target is one of a regression's, as the kernel takes it.
type target struct {
	model.TargetScale
	standardised    []float32
	least, greatest float64
}

func standardise(columns model.Columns) (targets []target) {
	for _, column := range columns {
		t := target{model.FitTarget(column), make([]float32, len(column)), slices.Min(column), slices.Max(column)}
		for i, v := range column {
			t.standardised[i] = t.Apply(v)
		}
		targets = append(targets, t)
	}
	return targets
}

// open puts rows that are sorted by class on a device.
func open(backend kernel.Backend, s model.Stored, targets []target) (kernel.Parzen, error) {
	if targets == nil {
		return backend.NewParzen(s.Patterns.KernelRows(), s.Counts())
	}
	var columns [][]float32
	for _, t := range targets {
		columns = append(columns, t.standardised)
	}
	return backend.NewParzenRegression(s.Patterns.KernelRows(), columns)
}

// inOwnUnits undoes the standardising. Only rounding could take a weighted mean past the training rows' bounds.
func (t *target) inOwnUnits(mean float32) float64 {
	return max(t.least, min(t.greatest, t.Invert(mean)))
}

// squaredError is the mean over the targets, for one row's predictions.
func squaredError(targets []target, row int, means []float32) (mean float64) {
	for k, t := range targets {
		miss := float64(means[k]) - float64(t.standardised[row])
		mean += miss * miss / float64(len(targets))
	}
	return mean
}
