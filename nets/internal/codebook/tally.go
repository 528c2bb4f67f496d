package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/labelset"
	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
	"github.com/vkann/vkann/nets/internal/profile"
)

// Tally is what trained units win of the rows. Its first four fields are as a codebook's.
type Tally struct {
	Hits     []int64
	Votes    model.Votes
	Values   model.Columns
	Averaged []int64
	// Distances and Squares are sums over the rows, and TopographicErrors counts those whose best two units are not adjacent.
	Distances, Squares float64
	TopographicErrors  int
	// Winners are those of this rank's rows, if they ask for that.
	Winners []int32
}

func (c *Codebook) newTally(units int) Tally {
	t := Tally{Hits: make([]int64, units), Votes: model.Votes{}, Values: model.NewColumns(len(c.Schema.Targets), units)}
	if c.Regression() {
		t.Averaged = make([]int64, units)
	}
	return t
}

// Tally searches for every row's winner, on all ranks. With winnersOnly, its topographic errors mean nothing.
// It adds this rank's rows to their winners' sums, unless those are nil.
func (c *Codebook) Tally(ctx context.Context, resident kernel.SOM, config kernel.SOMConfig, rows Rows, winnersOnly bool, sums *profile.Sums) (Tally, error) {
	own := c.newTally(config.Units())
	var found []kernel.Nearest
	var winners []int32
	if rows.ListWinners {
		winners = make([]int32, 0, rows.Len/rows.Ranks.Size())
	}
	if err := rows.eachWithData(ctx, func(block Block, data nets.Data) error {
		found = parallel.Scratch(found, block.Len)
		if err := resident.Search(ctx, block.Input, winnersOnly, found); err != nil {
			return err
		}
		own.count(found, config, labelset.Indices(c.Classes, data.Labels), data.Targets)
		for i := 0; rows.ListWinners && i < len(found); i++ {
			winners = append(winners, found[i].Unit)
		}
		if sums == nil {
			return nil
		}
		return sums.Add(ctx, data.Matrix, Winners(found))
	}); err != nil {
		return Tally{}, err
	}
	shares, err := ranks.Gather(rows.Ranks, own)
	all := c.newTally(config.Units())
	all.Winners = winners
	for _, share := range shares {
		all.add(share)
	}
	return all, err
}

// Winners lists the units that a search found.
func Winners(found []kernel.Nearest) []int32 {
	winners := make([]int32, len(found))
	for i, nearest := range found {
		winners[i] = nearest.Unit
	}
	return winners
}

// count adds rows with their winners. classes is empty if they have no labels.
func (t *Tally) count(found []kernel.Nearest, config kernel.SOMConfig, classes []int32, targets model.Columns) {
	for i, nearest := range found {
		t.Hits[nearest.Unit]++
		t.Distances, t.Squares = t.Distances+float64(nearest.Distance), t.Squares+float64(nearest.Distance)*float64(nearest.Distance)
		if isTopographicError(&config, nearest) {
			t.TopographicErrors++
		}
		if len(classes) > 0 && classes[i] >= 0 {
			t.Votes[model.Vote{Unit: nearest.Unit, Class: classes[i]}]++
		}
		if targets.Has(i) {
			average(t.Values, t.Averaged, int(nearest.Unit), targets, i, 1)
		}
	}
}

func (t *Tally) add(more Tally) {
	for unit, hits := range more.Hits {
		t.Hits[unit] += hits
	}
	for vote, count := range more.Votes {
		t.Votes[vote] += count
	}
	for unit, count := range more.Averaged {
		if count > 0 {
			average(t.Values, t.Averaged, unit, more.Values, unit, count)
		}
	}
	t.Distances, t.Squares, t.TopographicErrors = t.Distances+more.Distances, t.Squares+more.Squares, t.TopographicErrors+more.TopographicErrors
}

// Count adds a tally to the units' hits and votes, and gives each unit its commonest class or its mean targets.
func (c *Codebook) Count(ctx context.Context, backend kernel.Backend, metric kernel.Metric, tally Tally) error {
	(&Tally{Hits: c.Hits, Votes: c.Votes, Values: c.Values, Averaged: c.Averaged}).add(tally)
	return c.LabelUnits(ctx, backend, metric)
}

// LabelUnits works out each unit's class or values from its counts.
func (c *Codebook) LabelUnits(ctx context.Context, backend kernel.Backend, metric kernel.Metric) error {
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
	return Nearest(ctx, backend, metric, c.Weights.Select(known), RowsOf(c.Weights.Select(unknown)))(func(first int, found []kernel.Nearest) {
		for i, nearest := range found {
			values[unknown[first+i]] = values[known[nearest.Unit]]
		}
	})
}
