package main

import (
	"context"

	"github.com/vkann/vkann/cmd/vkann/internal/results"
	"github.com/vkann/vkann/nets"
	"github.com/vkann/vkann/nets/validate"
)

const importanceRepeats = 5

// importance is what a prediction gathers for permutation importance, in the one pass over its inputs.
type importance struct {
	sample results.Sample
	found  *validate.Importances
}

func (p *prediction) findImportance(ctx context.Context, device *nets.Device) error {
	sample := &p.importance.sample
	if sample.Rows == 0 { // the measures say why
		return nil
	}
	if sample.Rows < sample.Seen {
		p.console.Say("importance is measured on %d of the %d rows, at random", sample.Rows, sample.Seen)
	}
	found, err := validate.PermutationImportance(ctx, device, p.model, sample.Data, importanceRepeats, func(progress nets.Progress) {
		p.console.Progress("shuffling columns", float64(progress.Done)/float64(progress.Total))
	})
	p.importance.found = &found
	return err
}
