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
	average(c.Values, c.Averaged, int(unit), targets, row, 1)
}

// average takes a row that is itself the mean of count rows.
func average(values model.Columns, averaged []int64, unit int, targets model.Columns, row int, count int64) {
	averaged[unit] += count
	for t, means := range values {
		if averaged[unit] == count {
			means[unit] = targets[t][row]
		}
		means[unit] += (targets[t][row] - means[unit]) * float64(count) / float64(averaged[unit])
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
func (c *Codebook) StartValues(data model.Input) error {
	if !c.Regression() {
		return nil
	}
	scales, err := data.TargetScales()
	c.Averaged = make([]int64, c.Weights.Rows)
	for _, scale := range scales {
		c.Values = append(c.Values, slices.Repeat([]float64{scale.Mean}, c.Weights.Rows))
	}
	return err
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
