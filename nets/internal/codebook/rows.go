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
	// streamed is set, and Values is nil, if they come from a stream. Rows then counts those of every rank.
	streamed *streamed
}

// Take scales data, and adds its classes to the codebook's.
func (c *Codebook) Take(ctx context.Context, data model.Input, metric kernel.Metric) (Rows, error) {
	moved, err := c.AddClasses(data.AllLabels())
	if err != nil {
		return Rows{}, err
	}
	c.Votes = c.Votes.Renumbered(moved)
	if data.Survey != nil {
		return c.takeStream(ctx, data.Survey, metric)
	}
	return c.labelled(ctx, data.Data, metric)
}

func (c *Codebook) labelled(ctx context.Context, data nets.Data, metric kernel.Metric) (Rows, error) {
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

var errNoDirection = invalid.Errorf("the data has gaps, and a row with gaps has no direction: use the euclidean or manhattan metric, or fill or skip the gaps")

// findGaps reports whether the scaled rows of x have any.
func findGaps(x nets.Matrix, scaled model.Patterns, metric kernel.Metric) (bool, error) {
	gaps := x.Gaps && slices.Contains(scaled.Values, kernel.Gap)
	if gaps && metric == kernel.Cosine {
		return false, errNoDirection
	}
	return gaps, nil
}

// Filled returns the rows with each feature's mean in its gaps, for finding the first weights.
func (r Rows) Filled(ctx context.Context) (Rows, error) {
	if !r.Gaps {
		return r, nil
	}
	sums := make([]float64, 2*r.Stride) // and then counts
	err := r.eachBlock(ctx, func(_ int, block Rows) error {
		for i, v := range block.Values {
			if v != kernel.Gap {
				sums[i%r.Stride] += float64(v)
				sums[r.Stride+i%r.Stride]++
			}
		}
		return nil
	})
	if err == nil {
		err = r.Ranks().AllReduce(sums)
	}
	means := make([]float32, r.Stride)
	for j := range means {
		means[j] = float32(sums[j] / sums[r.Stride+j])
	}
	if r.streamed != nil {
		r.Gaps, r.streamed = false, new(*r.streamed)
		r.streamed.fill = means
		return r, err
	}
	return Rows{Patterns: filled(r.Patterns, means)}, err
}

func filled(p model.Patterns, means []float32) model.Patterns {
	p.Values = slices.Clone(p.Values)
	for i, v := range p.Values {
		if v == kernel.Gap {
			p.Values[i] = means[i%p.Stride]
		}
	}
	return p
}

// FillFrom puts a unit's weights in a row's gaps.
func (c *Codebook) FillFrom(row []float32, unit int) {
	for j, w := range c.Weights.Row(unit) {
		if row[j] == kernel.Gap {
			row[j] = w
		}
	}
}

// Winners finds each row's unit. It is not for a stream.
func (r Rows) Winners(ctx context.Context, resident kernel.SOM) ([]kernel.Nearest, error) {
	found := make([]kernel.Nearest, r.Rows)
	ctx, patterns := r.Input(ctx)
	return found, resident.Search(ctx, patterns, found)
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

// EachWinner gives this rank's winners, a block at a time, with the number of its first row.
type EachWinner func(use func(first int, found []kernel.Nearest)) error

// NearestInBlocks is [Nearest] for rows of any form. A stream is searched again for each call.
func NearestInBlocks(ctx context.Context, backend kernel.Backend, metric kernel.Metric, weights model.Patterns, rows Rows) EachWinner {
	var found []kernel.Nearest
	return func(use func(int, []kernel.Nearest)) error {
		if found != nil && rows.streamed == nil {
			use(0, found)
			return nil
		}
		resident, err := Open(backend, InARow(weights.Rows, weights.Features, metric), weights, rows)
		if err != nil {
			return err
		}
		defer resident.Close()
		return rows.eachBlock(ctx, func(first int, block Rows) (err error) {
			if found, err = block.Winners(ctx, resident); err == nil {
				use(first, found)
			}
			return err
		})
	}
}
