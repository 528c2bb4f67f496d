package codebook

import (
	"context"

	"github.com/vkann/vkann/internal/base/ranks"
	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/internal/model"
)

// Tally is what trained units win of the rows. Its first four fields are as a codebook's.
type Tally struct {
	Hits     []int64
	Votes    model.Votes
	Values   model.Columns
	Averaged []int64
	// Distances and Squares are sums over the rows, and Apart counts those whose best two units are not adjacent.
	Distances, Squares float64
	Apart              int
}

func (c *Codebook) newTally(units int) Tally {
	t := Tally{Hits: make([]int64, units), Votes: model.Votes{}, Values: model.NewColumns(len(c.Schema.Targets), units)}
	if c.Regression() {
		t.Averaged = make([]int64, units)
	}
	return t
}

// Tally searches for every row's winner, on all ranks.
func (c *Codebook) Tally(ctx context.Context, resident kernel.SOM, config kernel.SOMConfig, rows Rows) (Tally, error) {
	own := c.newTally(config.Units())
	if rows.streamed == nil {
		err := own.search(ctx, resident, config, rows)
		return own, err
	}
	if err := rows.streamed.survey.Pass(ctx, func(batch nets.Data, _ int) error {
		block, err := c.labelled(ctx, batch, config.Metric)
		if err != nil {
			return err
		}
		return own.search(ctx, resident, config, block)
	}); err != nil {
		return Tally{}, err
	}
	shares, err := ranks.Gather(rows.Ranks(), own)
	all := c.newTally(config.Units())
	for _, share := range shares {
		all.add(share)
	}
	return all, err
}

func (t *Tally) search(ctx context.Context, resident kernel.SOM, config kernel.SOMConfig, rows Rows) error {
	found, err := rows.Winners(ctx, resident)
	if err != nil {
		return err
	}
	for i, nearest := range found {
		t.Hits[nearest.Unit]++
		t.Distances, t.Squares = t.Distances+float64(nearest.Distance), t.Squares+float64(nearest.Distance)*float64(nearest.Distance)
		if nearest.RunnerUp >= 0 && !config.Adjacent(int(nearest.Unit), int(nearest.RunnerUp)) {
			t.Apart++
		}
		if len(rows.labels) > 0 && rows.labels[i] >= 0 {
			t.Votes[model.Vote{Unit: nearest.Unit, Class: rows.labels[i]}]++
		}
		if rows.targets.Has(i) {
			average(t.Values, t.Averaged, int(nearest.Unit), rows.targets, i, 1)
		}
	}
	return nil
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
	t.Distances, t.Squares, t.Apart = t.Distances+more.Distances, t.Squares+more.Squares, t.Apart+more.Apart
}

// Count adds a tally to the units' hits and votes, and gives each unit its commonest class or its mean targets.
func (c *Codebook) Count(ctx context.Context, backend kernel.Backend, metric kernel.Metric, tally Tally) error {
	(&Tally{Hits: c.Hits, Votes: c.Votes, Values: c.Values, Averaged: c.Averaged}).add(tally)
	return c.Settle(ctx, backend, metric)
}
