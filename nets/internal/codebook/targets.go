package codebook

import (
	"cmp"
	"context"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets/internal/model"
)

// Average adds a row's targets to a unit's means.
func (c *Codebook) Average(unit int32, targets model.Columns, row int) {
	c.Averaged[unit]++
	for t, means := range c.Values {
		if c.Averaged[unit] == 1 {
			means[unit] = targets[t][row]
		}
		means[unit] += (targets[t][row] - means[unit]) / float64(c.Averaged[unit])
	}
}

// spreadValues gives a unit with no targets the values of the nearest with some.
func (c *Codebook) spreadValues(ctx context.Context, backend kernel.Backend, metric kernel.Metric) error {
	sources := slices.Repeat([]int32{-1}, len(c.Averaged))
	for unit, count := range c.Averaged {
		if count > 0 {
			sources[unit] = int32(unit)
		}
	}
	if slices.Max(sources) < 0 {
		return model.ErrNoTargets
	}
	if err := c.Spread(ctx, backend, metric, sources); err != nil {
		return err
	}
	c.Values = model.Select(c.Values, sources)
	return nil
}

// StartValues gives a new regression's units the mean of all rows, which stands until training ends.
func (c *Codebook) StartValues(targets model.Columns) error {
	if !c.Regression() {
		return nil
	}
	rows := targets.Complete()
	if rows == nil {
		return model.ErrNoTargets
	}
	c.Averaged = make([]int64, c.Weights.Rows)
	for _, column := range model.Select(targets, rows) {
		c.Values = append(c.Values, slices.Repeat([]float64{model.FitTarget(column).Mean}, c.Weights.Rows))
	}
	return nil
}

func (c *Codebook) readValues(f *model.File, units int) error {
	var errs [2]error
	c.Values, errs[0] = f.Columns("values", units)
	c.Averaged, errs[1] = model.Get[int64](f, "averaged", units)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if units == 0 || slices.Min(c.Averaged) < 0 {
		return model.Damaged("its units' counts are out of range")
	}
	return nil
}
