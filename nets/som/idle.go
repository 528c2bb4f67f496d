package som

import (
	"context"
	"slices"

	"github.com/vkann/vkann/nets/internal/codebook"
)

// gatherIdleUnits puts each unit that has won no row on the nearest one that has. Training leaves such units in the gaps between
// populations, where average linkage would give them clusters of their own, and merge two populations to make room.
func (t *trainer) gatherIdleUnits(ctx context.Context) error {
	config := t.config.kernelConfig(t.units.Features)
	tally, err := t.units.Tally(ctx, t.resident, config, t.rows, true, nil)
	if err != nil {
		return err
	}
	places := make([]int32, t.Len())
	for unit, hits := range tally.Hits {
		places[unit] = int32(unit)
		if hits+t.units.Hits[unit] == 0 {
			places[unit] = -1
		}
	}
	if !slices.Contains(places, -1) {
		return nil
	}
	if err := t.units.Spread(ctx, t.backend, t.config.metric(), places); err != nil {
		return err
	}
	for unit, place := range places {
		copy(t.units.Weights.Row(unit), t.units.Weights.Row(int(place)))
	}
	moved, err := codebook.Open(t.backend, config, t.units.Weights, t.rows)
	if err == nil {
		t.resident.Close()
		t.resident = moved
	}
	return err
}
