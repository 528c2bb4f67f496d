package codebook

import (
	"context"
	"slices"

	"github.com/vkann/vkann/internal/base/invalid"
	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/scaling"
)

// Rows are the scaled data of one training run.
type Rows struct {
	model.Patterns
	Gaps    bool
	labels  []int32 // each row's class or −1; empty without labels
	targets model.Columns
	// resident is set, and Values is nil, if the rows stay on a device.
	resident *resident
}

// Take scales data, and adds its classes to the codebook's.
func (c *Codebook) Take(ctx context.Context, data nets.Data, metric kernel.Metric) (Rows, error) {
	moved, err := c.AddClasses(data.Labels)
	if err != nil {
		return Rows{}, err
	}
	c.Votes = c.Votes.Renumbered(moved)
	rows, err := c.Scaled(ctx, data.Matrix, metric)
	rows.labels, rows.targets = labelset.Indices(c.Classes, data.Labels), data.Targets
	return rows, err
}

// Scaled returns x as rows without labels.
func (c *Codebook) Scaled(ctx context.Context, x nets.Matrix, metric kernel.Metric) (rows Rows, err error) {
	if scaling.Stays(x) != nil {
		return c.scaledOnDevice(ctx, x)
	}
	rows.Patterns = model.NewPatterns(x.Rows, x.Cols)
	if err = rows.ScaleWithGaps(ctx, &c.Scaling, x, model.From(0)); err == nil {
		rows.Gaps, err = findGaps(x, rows.Patterns, metric)
	}
	return rows, err
}

// findGaps reports whether the scaled rows of x have any.
func findGaps(x nets.Matrix, scaled model.Patterns, metric kernel.Metric) (bool, error) {
	gaps := x.Gaps && slices.Contains(scaled.Values, kernel.Gap)
	if gaps && metric == kernel.Cosine {
		return false, invalid.Errorf("the data has gaps, and a row with gaps has no direction: use the euclidean or manhattan metric, or fill or skip the gaps")
	}
	return gaps, nil
}

// Filled returns the rows with each feature's mean in its gaps, for finding the first weights.
func (r Rows) Filled() Rows {
	p := r.Patterns
	if !r.Gaps {
		return r
	}
	sums, counts := make([]float64, p.Stride), make([]float64, p.Stride)
	for i, v := range p.Values {
		if v != kernel.Gap {
			sums[i%p.Stride] += float64(v)
			counts[i%p.Stride]++
		}
	}
	p.Values = slices.Clone(p.Values)
	for i, v := range p.Values {
		if v == kernel.Gap {
			p.Values[i] = float32(sums[i%p.Stride] / counts[i%p.Stride])
		}
	}
	return Rows{Patterns: p}
}

// FillFrom puts a unit's weights in a row's gaps.
func (c *Codebook) FillFrom(row []float32, unit int) {
	for j, w := range c.Weights.Row(unit) {
		if row[j] == kernel.Gap {
			row[j] = w
		}
	}
}

// Winners finds each row's unit.
func (r Rows) Winners(ctx context.Context, resident kernel.SOM) ([]kernel.Nearest, error) {
	found := make([]kernel.Nearest, r.Rows)
	ctx, patterns := r.Input(ctx)
	return found, resident.Search(ctx, patterns, found)
}

// Count adds the rows to their winners' hits and votes, and gives each unit its commonest class or its mean targets.
func (c *Codebook) Count(ctx context.Context, backend kernel.Backend, metric kernel.Metric, rows Rows, found []kernel.Nearest) error {
	for i, nearest := range found {
		c.Hits[nearest.Unit]++
		if len(rows.labels) > 0 && rows.labels[i] >= 0 {
			c.Votes[model.Vote{Unit: nearest.Unit, Class: rows.labels[i]}]++
		}
	}
	for _, row := range rows.targets.Complete() {
		c.Average(found[row].Unit, rows.targets, row)
	}
	return c.Settle(ctx, backend, metric)
}

// Settle works out each unit's class or values from its counts.
func (c *Codebook) Settle(ctx context.Context, backend kernel.Backend, metric kernel.Metric) error {
	c.Labels = c.Votes.Winners(c.Weights.Rows)
	if c.Regression() {
		return c.spreadValues(ctx, backend, metric)
	}
	return c.Spread(ctx, backend, metric, c.Labels)
}

// Spread gives each unit whose value is −1 that of the unit with the nearest weights that has another.
func (c *Codebook) Spread(ctx context.Context, backend kernel.Backend, metric kernel.Metric, values []int32) error {
	var known, unknown []int
	for unit, value := range values {
		if value >= 0 {
			known = append(known, unit)
		} else {
			unknown = append(unknown, unit)
		}
	}
	if known == nil || unknown == nil {
		return nil
	}
	found, err := Nearest(ctx, backend, metric, c.Weights.Select(known), Rows{Patterns: c.Weights.Select(unknown)})
	if err != nil {
		return err
	}
	for i, unit := range unknown {
		values[unit] = values[known[found[i].Unit]]
	}
	return nil
}

// Nearest finds each row's winner among weights that are not on the device yet.
func Nearest(ctx context.Context, backend kernel.Backend, metric kernel.Metric, weights model.Patterns, rows Rows) ([]kernel.Nearest, error) {
	resident, err := Open(backend, InARow(weights.Rows, weights.Features, metric), weights, rows)
	if err != nil {
		return nil, err
	}
	defer resident.Close()
	return rows.Winners(ctx, resident)
}
